#pragma once

#include "opencl/sweep/description/request.hpp"

namespace wattbench::sweep {

/// Sets up, warms up, repeats the work inside a marked region, and checks its result. Only then does it write
/// its metrics: to the file that a task is given for them, or else to standard output.
void run_point(const Request& request);

/// Writes those lines where the runner reads a task's metrics or, with no runner, to standard output.
void give_metrics(const std::string& text);

}  // namespace wattbench::sweep
