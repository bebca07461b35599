#pragma once

#include "opencl/npb/harness/instance.hpp"

namespace wattbench::npb {

/// `wattbench-load npb`: prints one line of JSON, and returns whether the result passed verification.
bool run_and_print(const Request& request);

}  // namespace wattbench::npb
