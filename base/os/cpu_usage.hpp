#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/text/time.hpp"

namespace wattbench {

/// Adds up the CPU time of all the machine's processes.
///
/// The scheduler times every task exactly, and cgroups publish the sums. /proc/stat is partly sampled at the
/// kernel's tick, and so misjudges a program that wakes in step with it. It is used only where the cgroups do
/// not cover the machine, as in a container.
class CpuUsage {
 public:
  /// The argument is the folder where cgroups are mounted.
  explicit CpuUsage(std::filesystem::path cgroups);

  /// Only differences between its results mean anything.
  Seconds total();

 private:
  std::filesystem::path cgroups_;
  /// The last value of each counter. A cgroup or process may go away, and its time must stay in the total.
  std::map<std::string, Seconds> counters_;
  Seconds total_{};
};

}  // namespace wattbench
