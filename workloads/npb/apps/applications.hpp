#pragma once

#include <vector>

#include "workloads/npb/benchmark.hpp"

namespace wattbench::npb {

/// BT, SP and LU.
std::vector<Definition> applications();

}  // namespace wattbench::npb
