#pragma once

#include "opencl/map/model/kernel_features.hpp"
#include "opencl/sweep/description/description.hpp"

namespace wattbench {

/// Returns the launch that a sweep makes of this kernel, with its transfers. Throws InputError.
KernelLaunch launch_of(const sweep::Description& kernel, const sweep::Shape& shape);

}  // namespace wattbench
