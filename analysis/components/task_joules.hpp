#pragma once

#include <span>

#include "analysis/components/phase_activity.hpp"
#include "domain/activity/power_model.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Splits the joules of each task by component, by applying a power model to the activity of its phases.
void split_joules(Results& results, std::span<const Phase> phases, const PowerModel& model,
                  const ActivityReader& read_activity);

}  // namespace wattbench
