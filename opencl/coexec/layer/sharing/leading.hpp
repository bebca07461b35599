#pragma once

#include "opencl/coexec/layer/sharing/launch.hpp"

namespace wattbench::coexec {

/// Why the launch had better go to the driver as it is, if so. That costs nothing, but shows nothing either.
std::string disincentive_of(const Launch& launch);

/// The main device's side of a launch whose turn has come. Returns with every group done and the results in
/// the program's own buffers. Throws if the program's device fails.
void lead(Launch launch);

}  // namespace wattbench::coexec
