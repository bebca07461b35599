#pragma once

#include <span>

#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Computes a campaign's watts and verdicts from its phases and readings. `explain_interactions` adds the
/// causes, and `split_watts` the components.
Results analyse(const Campaign& campaign, std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
