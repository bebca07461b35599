#pragma once

#include "opencl/sweep/runners/fission.hpp"

// For those who run many kernels on one device.
namespace wattbench::sweep {

struct OpenDevice {
  /// Heeds the request's device, cores and fission.
  OpenDevice(const Request& request, const Topology& topology);

  DevicePart part;
  cl::Context context;
  cl::CommandQueue queue;
};

/// What an execution moves between host and device. The inputs are always sent once before the first.
enum class Traffic : std::uint8_t {
  all,
  /// Only the inputs that the last execution overwrote are sent again.
  overwritten,
  none
};

/// The shape gives values to the description's formulas, and the range is what is launched.
std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape, const Range& range,
                                           const OpenDevice& device, const cl::Kernel& built,
                                           Traffic traffic);

}  // namespace wattbench::sweep
