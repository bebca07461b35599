#pragma once

#include "opencl/runtime/api.hpp"
#include "opencl/sweep/description/description.hpp"

namespace wattbench::sweep {

/// Throws InputError if the device lacks its precision, if it does not build, or if its arguments are not as
/// described. A compiler's log comes before the message's last line.
cl::Kernel build_kernel(const cl::Context& context, const cl::Device& device, const Description& kernel,
                        const Shape& shape);

}  // namespace wattbench::sweep
