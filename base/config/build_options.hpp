#pragma once

#include <string_view>

namespace wattbench {

/// Whether this build has the OpenCL tools and the GPU and NAS loads (the CMake option WATTBENCH_OPENCL).
bool is_built_with_opencl();

/// Throws InputError, with the cause and the remedy, if this build has no OpenCL. `what` names the command or
/// load that needs it.
void require_opencl(std::string_view what);

}  // namespace wattbench
