#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "domain/training/training_set.hpp"
#include "opencl/map/model/kernel_features.hpp"
#include "opencl/map/model/processor_ranking.hpp"
#include "opencl/runtime/processor_name.hpp"

namespace wattbench {

struct LoadedModel;

/// Ranks this machine's processors for kernels. It keeps no database open, and is safe from any thread.
class Ranker {
 public:
  /// Takes the model that was last trained on this machine's devices. Throws an InputError with the remedy if
  /// there is none, or the devices have changed.
  Ranker(const std::filesystem::path& database, RankBy by);
  ~Ranker();

  /// A ranking's numbers are places in this list.
  [[nodiscard]] const std::vector<ProcessorName>& processors() const { return processors_; }
  [[nodiscard]] const TrainingSet& set() const;
  /// Whether any of the training rows was.
  [[nodiscard]] bool is_simulated() const;

  /// Takes microseconds.
  [[nodiscard]] ProcessorRanking rank(const KernelFeatures& features) const;
  /// Runs wattbench-features first, so keep the result. Throws InputError if the kernel does not compile.
  [[nodiscard]] ProcessorRanking rank(const KernelLaunch& launch) const;
  /// From best to worst on average: for a kernel whose features cannot be had.
  [[nodiscard]] std::vector<std::size_t> fixed_order() const;

 private:
  std::unique_ptr<const LoadedModel> model_;
  std::vector<ProcessorName> processors_;
};

}  // namespace wattbench
