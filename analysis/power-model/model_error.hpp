#pragma once

#include <optional>

#include "domain/results/results.hpp"

// A model's error is much the same in every block, so the spread between blocks does not show it. These
// functions widen the intervals of estimated results by it, and leave measured results as they are. The
// errors of different workloads are taken as independent.
namespace wattbench {

std::optional<Interval> widened_by(const std::optional<Interval>& interval, double error);

/// Returns the stated error of a condition's watts, or of its rise over a baseline.
double model_error_w(const Results& results, const ProfileRow& row, const ProfileRow* baseline = nullptr);

void include_model_error_in_profile(Results& results);

/// Widens the intervals of the tasks' watts, joules and efficiency, and of their ratios. A ratio is left out
/// if the error is as large as either of its terms.
void include_model_error_in_tasks(Results& results);

}  // namespace wattbench
