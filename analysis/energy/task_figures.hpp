#pragma once

#include <span>

#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Analyses a campaign that runs tasks. Without a channel, the results hold only times and metrics.
Results analyse_tasks(const Campaign& campaign, std::span<const TaskName> tasks,
                      std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
