#pragma once

#include <atomic>

#include "opencl/coexec/layer/driver.hpp"
#include "opencl/coexec/layer/registry.hpp"

namespace wattbench::coexec {

/// The event of a launch that the layer ran is a marker's, which ends after the merge. It passes for a
/// kernel's.
struct LaunchEvent {
  cl_command_type command = CL_COMMAND_NDRANGE_KERNEL;
  /// Set before the marker can end.
  std::atomic<cl_ulong> duration_ns = 0;
};

using LaunchEvents = Registry<cl_event, LaunchEvent>;

}  // namespace wattbench::coexec
