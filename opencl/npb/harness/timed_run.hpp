#pragma once

#include <vector>

#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/runtime/session.hpp"

namespace wattbench::npb {

/// Holds every repeat's fingerprint against the first's, so that verifying one repeat vouches for all.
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
  /// These two are totals over the timed sections.
  Seconds time{};
  DeviceTimes on_device;
  /// What moving the problem to the device took.
  Seconds setup_transfers{};
  std::vector<Check> checks;
};

/// Repeats the timed section for as long as the meter asks, inside the region's marks, and then verifies it.
/// There is a session only with OpenCL.
TimedRun run_timed(Benchmark& benchmark, Session* session);

}  // namespace wattbench::npb
