#pragma once

#include <map>

#include "base/text/error.hpp"
#include "engine/run/runner.hpp"
#include "workloads/tasks/task_executor.hpp"

namespace wattbench {

/// How tasks are laid out in time, so that a meter can tell them apart. All zero without one.
struct TaskSpacing {
  Nanoseconds quiet_margin{};
  Nanoseconds least_span{};
};

/// Runs tasks to their end, short ones over and over, with quiet on both sides. `idle` runs nothing.
class TaskActivity final : public Activity {
 public:
  TaskActivity(const std::vector<Task>& tasks, TaskSpacing spacing, Bench& bench, Notice notice,
               const std::stop_token& stop);

  /// Runs each task that many times, unmeasured. A failure is left for its first phase to report.
  void warm_up(int runs);

  [[nodiscard]] Manner manner_of(const Condition& condition) const override;
  bool prepare(const Condition& condition) override;
  void run(Phase& phase, std::uint32_t block_seed) override;

 private:
  struct Record {
    Task task;
    /// Known once it has succeeded.
    std::optional<bool> is_marked;
    int failures = 0;
  };

  /// Counts a TaskFailure against the task, and shows its errors the first time.
  void attempt(Record& record, const std::function<void()>& work);
  void run_preparation(const Task& task);
  void run_task(Record& record, Phase& phase);
  std::vector<Execution> repeat(const Task& task, Phase& phase);

  std::map<std::string, Record> records_;
  TaskSpacing spacing_;
  Bench& bench_;
  Notice notice_;
  TaskExecutor executor_;
  Instant quiet_since_;
};

}  // namespace wattbench
