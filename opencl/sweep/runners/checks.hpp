#pragma once

#include "opencl/sweep/runners/values.hpp"

namespace wattbench::sweep {

/// Throws Failure if the result is wrong. A built-in's is checked by other means than those that gave it.
void check_result(const Description& kernel, const Shape& shape, const std::vector<Values>& values);

}  // namespace wattbench::sweep
