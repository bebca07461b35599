#pragma once

#include <optional>

#include "base/os/child_process.hpp"
#include "opencl/map/corpus/timing.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench {

/// Returns the arguments that give this order to wattbench-load.
std::vector<std::string> arguments_for(const corpus::Order& order);

/// A wattbench-load process that keeps one processor open, and its kernels built, from launch to launch.
class CorpusWorker {
 public:
  /// Throws InputError if the processor cannot be opened, and Stopped.
  CorpusWorker(corpus::Order order, const std::stop_token& stop);

  /// Serves as a `Task::perform`. After a failure, the next launch gets a new process.
  std::vector<Metric> time(const std::string& launch, const std::stop_token& stop);

 private:
  void start(const std::stop_token& stop);
  std::string await_answer(const std::stop_token& stop);

  corpus::Order order_;
  std::optional<ChildProcess> child_;
};

}  // namespace wattbench
