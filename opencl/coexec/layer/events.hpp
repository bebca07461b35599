#pragma once

#include <atomic>

#include "opencl/coexec/layer/driver.hpp"
#include "opencl/coexec/layer/registry.hpp"

namespace wattbench::coexec {

/// A launch that the layer runs returns the event of a marker. This makes that event look like a kernel's.
struct LaunchEvent {
  cl_command_type command = CL_COMMAND_NDRANGE_KERNEL;
  /// This is set before the marker can complete.
  std::atomic<cl_ulong> duration_ns = 0;
};

using LaunchEvents = Registry<cl_event, LaunchEvent>;

}  // namespace wattbench::coexec
