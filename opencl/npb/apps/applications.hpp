#pragma once

#include <vector>

#include "opencl/npb/harness/benchmark.hpp"

namespace wattbench::npb {

/// BT, SP and LU.
std::vector<Definition> applications();

}  // namespace wattbench::npb
