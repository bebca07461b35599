#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/phases/observations.hpp"

namespace wattbench {

/// Each condition's watts and its rise over the baseline, with intervals from the spread between blocks.
std::vector<ProfileRow> profile_of(const Observations& observations, const Results& results);

}  // namespace wattbench
