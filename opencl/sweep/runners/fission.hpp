#pragma once

#include "opencl/runtime/api.hpp"
#include "opencl/sweep/runners/runner.hpp"

namespace wattbench::sweep {

struct DevicePart {
  cl::Device device;
  Placement placement;
};

/// Cuts the device down to the cores asked for: by fission, or else, on a CPU, by pinning the process. Throws
/// InputError if neither can.
DevicePart part_of(const cl::Device& whole, const Request& request, const Topology& topology);

}  // namespace wattbench::sweep
