#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace wattbench::coexec {

/// Runs jobs in order on its own thread, which starts with the first job. The destructor does not wait.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// A job must not throw.
  void post(std::function<void()> job);
  /// Waits until at most `jobs` jobs are left, or until the timeout.
  void await_backlog(std::size_t jobs, std::optional<std::chrono::milliseconds> timeout) const;

 private:
  struct Jobs;

  std::shared_ptr<Jobs> jobs_;
};

}  // namespace wattbench::coexec
