#pragma once

#include "domain/results/results.hpp"

namespace wattbench {

/// Every load also uses the CPU. Sets `cpu_share_w` of the other lone loads to the rise that a CPU load has
/// for the same CPU time, read from the line through the CPU's own levels.
void estimate_cpu_shares(Results& results);

}  // namespace wattbench
