#pragma once

#include "base/text/time.hpp"

// A measured program marks its region by reading the two files that these variables name. Each read returns
// once the meter has a clear view of the edge.
namespace wattbench {

constexpr const char* region_start_variable = "WATTBENCH_START";
constexpr const char* region_stop_variable = "WATTBENCH_STOP";

/// Returns how long the region must last for the meter to resolve it, which is zero if nothing measures it.
Nanoseconds begin_region();
void end_region();

}  // namespace wattbench
