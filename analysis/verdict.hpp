#pragma once

#include <optional>
#include <span>

#include "core/results.hpp"

namespace wattbench {

/// What the blocks say about one combination. The two spans have one value for each block.
struct Evidence {
  std::span<const double> interactions_w;
  std::span<const double> predicted_rises_w;
  /// Added to each side of an interval, for means that are stuck on one value.
  double rounding_w = 0;
};

struct Decision {
  Verdict verdict = Verdict::inconclusive;
  std::optional<WattRange> interval;
  double margin_w = 0;
};

/// Two one-sided tests at 5 % for `additive` (Schuirmann 1987), and a Bonferroni bound over all the
/// combinations tested for `not additive`.
Decision decide(const Evidence& evidence, Margin margin, std::size_t combinations_tested);

}  // namespace wattbench
