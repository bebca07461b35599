#pragma once

#include <optional>
#include <vector>

#include "analysis/phases/creep.hpp"
#include "analysis/phases/observations.hpp"

namespace wattbench {

/// Returns each condition's watts and its rise over the baseline, with intervals from the spread between
/// blocks.
std::vector<ProfileRow> profile_of(const Observations& observations, const Results& results);

/// Widens the profile's intervals by what the uncertainty of the creep does to its corrections.
void include_creep_error(const CreepFit& fit, const Observations& observations, Results& results);

/// Sets `own_work_w` of the waking baselines, from what a busy thread costs under the lightest CPU load.
void find_work_of_waking_baselines(Results& results);

/// Fits a straight line through each block's mean over all conditions. It needs at least three whole blocks.
std::optional<Mean> drift_of(const Results& results);

}  // namespace wattbench
