#pragma once

#include <span>

#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// A campaign's watts and verdicts, from its phases and their readings. The causes are left to
/// `explain_interactions`.
Results analyse(const Campaign& campaign, std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
