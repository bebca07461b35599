#pragma once

#include <optional>
#include <vector>

#include "analysis/phases/observations.hpp"

namespace wattbench {

/// Returns each condition's watts and its rise over the baseline, with intervals from the spread between
/// blocks.
std::vector<ProfileRow> profile_of(const Observations& observations, const Results& results);

/// Fits a straight line through each block's mean over all conditions. It needs at least three whole blocks.
std::optional<Mean> drift_of(const Results& results);

}  // namespace wattbench
