#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace wattbench::coexec {

/// Does jobs in order, on a thread that starts with the first and ends by itself after the last.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// A job must not throw.
  void post(std::function<void()> job);
  void await_idle() const;
  /// Waits that long at most, for no more than so many jobs to be left.
  void await_backlog(std::size_t jobs, std::chrono::milliseconds patience) const;

 private:
  struct Jobs;

  std::shared_ptr<Jobs> jobs_;
};

}  // namespace wattbench::coexec
