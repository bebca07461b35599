#pragma once

#include <set>
#include <span>

#include "cli/options/task_command.hpp"
#include "opencl/map/training/corpus_entries.hpp"
#include "opencl/map/training/corpus_worker.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench {

struct MeasuredBatch {
  Campaign campaign;
  /// There is a row for each launch that every processor finished.
  std::vector<TrainingRow> rows;
  /// The number of launches that some processor could not run.
  std::size_t failures = 0;
};

/// Measures launches on every processor, as the tasks of a campaign.
class CorpusBench {
 public:
  /// Takes one order for each processor. Throws InputError if a processor cannot be opened.
  CorpusBench(TaskVenue& venue, std::vector<corpus::Order> orders, std::vector<OpenClDevice> devices,
              std::stop_token stop);

  [[nodiscard]] bool is_metered() const { return venue_.is_metered(); }

  /// Without a meter, `show` is called before each task with the number of launches that are done.
  MeasuredBatch measure(std::span<const CorpusEntry> entries, const std::function<void(std::size_t)>& show);

 private:
  Task task_for(const corpus::Launch& launch, std::size_t processor);

  TaskVenue& venue_;
  std::vector<corpus::Order> orders_;
  std::vector<OpenClDevice> devices_;
  std::stop_token stop_;
  /// There are no workers with a meter, which would count an open GPU in the other processors' joules.
  std::vector<std::unique_ptr<CorpusWorker>> workers_;
  std::set<std::string> warnings_said_;
};

}  // namespace wattbench
