#pragma once

#include <span>

#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// The results of a campaign that runs tasks. With no channel, they have times and metrics alone.
Results analyse_tasks(const Campaign& campaign, std::span<const TaskName> tasks,
                      std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
