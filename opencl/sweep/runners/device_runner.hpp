#pragma once

#include "opencl/runtime/api.hpp"
#include "opencl/sweep/runners/runner.hpp"

// The parts of the OpenCL runner, which `map` also uses to run many kernels on one device.
namespace wattbench::sweep {

struct DevicePart {
  cl::Device device;
  Placement placement;
};

/// Restricts a device to the requested cores by partitioning it or, for a CPU, by pinning the process. Throws
/// InputError if neither is possible.
DevicePart part_of(const cl::Device& whole, const Request& request, const Topology& topology);

/// Throws InputError if the device lacks the kernel's precision, if the kernel does not build, or if its
/// arguments do not match the description. The compiler's log comes before the last line of the message.
cl::Kernel build_kernel(const cl::Context& context, const cl::Device& device, const Description& kernel,
                        const Shape& shape);

struct OpenDevice {
  /// Uses only the request's device, cores and fission.
  OpenDevice(const Request& request, const Topology& topology);

  DevicePart part;
  cl::Context context;
  cl::CommandQueue queue;
};

/// What each execution copies between host and device. The inputs are always sent before the first one.
enum class Traffic : std::uint8_t {
  all,
  /// Only the inputs that the last execution overwrote are sent again.
  overwritten,
  none
};

/// The shape supplies the values for the description's formulas, and the range is what is launched.
std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape, const Range& range,
                                           const OpenDevice& device, const cl::Kernel& built,
                                           Traffic traffic);

}  // namespace wattbench::sweep
