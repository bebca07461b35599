#pragma once

#include <span>

#include "analysis/components/phase_activity.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Splits the watts of a campaign of loads by component. It sets `operating_point`, and the `cpu_share_w` of
/// each single load that is not a CPU load.
void split_watts(Results& results, std::span<const Phase> phases, const ActivityReader& read_activity);

}  // namespace wattbench
