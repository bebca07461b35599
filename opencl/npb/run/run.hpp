#pragma once

#include <vector>

#include "opencl/npb/run/instance.hpp"
#include "workloads/worker/kernel.hpp"

namespace wattbench::npb {

/// Compares each repeat's fingerprint with the first, so that only one repeat needs the full verification.
class RepeatCheck {
 public:
  void add(const std::vector<double>& fingerprint);
  [[nodiscard]] Check result() const;

 private:
  std::vector<double> first_;
  int differing_ = 0;
};

struct TimedRun {
  int repeats = 0;
  /// `time` and `on_device` are totals over all the repeats.
  Seconds time{};
  DeviceTimes on_device;
  /// The time taken to copy the problem to the device.
  Seconds setup_transfers{};
  std::vector<Check> checks;
};

/// Repeats the timed section in a marked region for as long as the meter needs, and then verifies the result.
/// The session is null unless the back end is OpenCL.
TimedRun run_timed(Benchmark& benchmark, Session* session);

/// Describes the first check that fails, if any does.
std::optional<std::string> first_failure(const std::vector<Check>& checks);

/// Runs `wattbench-load npb`. It prints one line of JSON, and returns whether the result was verified.
bool run_and_print(const Request& request);

/// Makes a load that repeats a benchmark's timed section one step at a time, and counts the official
/// operations. The benchmark is verified first, and the load throws Failure if a later repeat differs.
std::unique_ptr<Kernel> make_load(const Request& request);

}  // namespace wattbench::npb
