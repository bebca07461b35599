#pragma once

#include <vector>

#include "cli/options/command.hpp"
#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

/// KERNEL, --kernel, --global, --local, --transfer, --arg, --define and --options, then those given.
std::vector<Option> with_launch_options(const std::vector<Option>& options);

/// Reads the kernel's file. A sweep's description beside it supplies what the options leave out.
KernelLaunch given_launch(const Arguments& arguments);

/// Says what was assumed, and which option would settle it.
void remark_on_unknown_loops(const std::vector<KernelFeatures>& kernels);

}  // namespace wattbench
