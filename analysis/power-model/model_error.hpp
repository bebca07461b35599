#pragma once

#include <optional>

#include "domain/results/results.hpp"

// A model's error is much the same in every block, so the spread between blocks does not show it. These
// functions widen the intervals of estimated results by it, and leave measured results as they are. The
// errors of different workloads are taken as independent.
namespace wattbench {

/// How far the true value may lie below an estimate, and how far above it.
struct ModelError {
  double below = 0;
  double above = 0;

  /// The stated error e is a share of the true value, so an estimate v stands for v/(1+e) to v/(1-e).
  static ModelError of(double estimate, double error_share);

  /// Returns the error of a multiple of the estimate.
  ModelError operator*(double factor) const;
  /// These return the errors of the sum and of the difference of two estimates.
  ModelError operator+(const ModelError& other) const;
  ModelError operator-(const ModelError& other) const { return *this + other * -1; }
};

std::optional<Interval> widened_by(const std::optional<Interval>& interval, ModelError error);

/// Returns the stated error of a condition's watts, or of its rise over a baseline.
ModelError model_error_w(const Results& results, const ProfileRow& row, const ProfileRow* baseline = nullptr);

void include_model_error_in_profile(Results& results);

/// Widens the intervals of the tasks' watts, joules and efficiency, and of their ratios. A ratio is left out
/// if the error is as large as either of its terms.
void include_model_error_in_tasks(Results& results);

}  // namespace wattbench
