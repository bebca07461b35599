#pragma once

#include <optional>
#include <span>

#include "domain/results/results.hpp"

namespace wattbench {

/// What the blocks say about one combination. The two spans have one value for each block.
struct Evidence {
  std::span<const double> interactions_w;
  std::span<const double> predicted_rises_w;
  /// Added to each side of an interval, for means that are stuck on one value.
  double rounding_w = 0;
  /// One of its loads raises the power by less than the meter's step, so nothing shows that it adds.
  bool has_unseen_rise = false;
  /// Added instead while every block gives the same interaction. More blocks end that; no finer meter is
  /// needed.
  double tie_w = 0;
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

/// Two one-sided tests for `additive` (Schuirmann 1987), and a Bonferroni bound over all the combinations
/// tested for `not additive`.
Decision decide(const Evidence& evidence, const VerdictRule& rule);

}  // namespace wattbench
