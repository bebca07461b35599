#pragma once

#include "opencl/coexec/layer/sharing/launch.hpp"

namespace wattbench::coexec {

/// Returns why the launch is not worth watching, if so. An unwatched launch is free, but is not timed.
std::string disincentive_of(const Launch& launch);

/// Runs the main device's side of a launch. When it returns, every group is done and the results are in the
/// program's own buffers. It throws if the main device fails.
void lead(Launch launch);

}  // namespace wattbench::coexec
