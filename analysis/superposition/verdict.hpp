#pragma once

#include <optional>
#include <span>

#include "analysis/stats/statistics.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// The measurements of one combination. The two spans have one value for each block.
struct Evidence {
  std::span<const double> interactions_w;
  std::span<const double> predicted_rises_w;
  /// This widens each side of an interval, to allow for readings that are stuck on one value.
  double rounding_w = 0;
  /// One of the loads raises the power by less than the meter's step, so additivity cannot be shown.
  bool has_unseen_rise = false;
  /// This widens the interval instead if every block gave the same interaction. More blocks can end such a
  /// tie, so it does not call for a finer meter.
  double tie_w = 0;
  /// The interaction's error, if it is known better than the spread of `interactions_w` shows it.
  std::optional<Estimate> pooled;
  /// No standard error is taken as less than this.
  double least_error_w = 0;

  /// Estimates the mean of the interaction plus `weight` times the predicted rise. It needs two blocks.
  [[nodiscard]] Estimate shifted(double weight) const;
};

struct VerdictRule {
  Margin margin;
  double alpha = single_look_alpha;
  std::size_t combinations_tested = 1;
};

struct Decision {
  Verdict verdict = Verdict::inconclusive;
  std::optional<Interval> interval;
  double margin_w = 0;
  std::optional<int> more_blocks;
  bool needs_finer_meter = false;
};

/// Decides `additive` by two one-sided tests (Schuirmann 1987), and `not additive` by a Bonferroni bound over
/// all the combinations tested.
Decision decide(const Evidence& evidence, const VerdictRule& rule);

}  // namespace wattbench
