#pragma once

#include <string>
#include <vector>

#include "analysis/phases/observations.hpp"

namespace wattbench {

/// A load that misses a rate by more than this share has not held it.
constexpr double rate_tolerance = 0.03;

/// Judges each combination whose loads also ran alone, against the baseline. A pair gets a second verdict
/// against its waking baseline, if that was measured.
std::vector<SuperpositionRow> superposition_of(const Results& results);

std::vector<LostWork> lost_work_in(const Observations& observations, const std::string& combination);

}  // namespace wattbench
