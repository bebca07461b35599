#pragma once

#include <string>

#include "opencl/runtime/api.hpp"

namespace wattbench {

/// Builds a program, or loads what an earlier build of the same source with the same options, device and
/// driver left in $XDG_CACHE_HOME/wattbench/opencl. A cache that cannot be used costs only time. Throws
/// cl::BuildError.
cl::Program build_cached(const cl::Context& context, const cl::Device& device, const std::string& source,
                         const std::string& options);

}  // namespace wattbench
