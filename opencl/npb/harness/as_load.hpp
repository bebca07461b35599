#pragma once

#include "opencl/npb/harness/instance.hpp"
#include "workloads/worker/kernel.hpp"

namespace wattbench::npb {

/// A benchmark's timed section over and over, a step at a time, as a campaign's load. Its work is the
/// official count of operations. It is verified once beforehand, and throws Failure if any later repeat
/// differs.
std::unique_ptr<Kernel> make_load(const Request& request);

}  // namespace wattbench::npb
