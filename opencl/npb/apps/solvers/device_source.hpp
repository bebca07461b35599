#pragma once

#include <string>

#include "opencl/npb/apps/problem.hpp"

namespace wattbench::npb::apps {

/// The OpenCL program of one application.
std::string device_source(Method method, Variant variant);

}  // namespace wattbench::npb::apps
