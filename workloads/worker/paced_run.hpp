#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

struct PacedJob {
  /// Called once by each thread, so that its memory lies on that thread's node.
  std::function<std::unique_ptr<Kernel>()> make_kernel;
  /// Called with each piece of work done, from any thread.
  std::function<void(double)> count_work;
  int threads = 1;
  /// The work per second of all threads together. Without a rate, the kernel is not paced.
  std::optional<double> rate;
  /// The work per second without pacing, if it has been measured.
  std::optional<double> full_rate;
  std::uint64_t seed = 0;
};

/// Prints "ready", waits for a line, prints "started", works until the next line or the end of the input,
/// and prints what was done.
void serve(const PacedJob& job);

}  // namespace wattbench
