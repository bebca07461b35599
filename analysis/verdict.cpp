#include "analysis/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/statistics.hpp"

namespace wattbench {
namespace {

constexpr double alpha = 0.05;

/// Each block's interaction plus `weight` times its predicted rise.
std::vector<double> shifted(const Evidence& evidence, double weight) {
  std::vector<double> values(evidence.interactions_w.size());
  std::ranges::transform(
      evidence.interactions_w, evidence.predicted_rises_w, values.begin(),
      [weight](double interaction_w, double rise_w) { return interaction_w + weight * rise_w; });
  return values;
}

}  // namespace

Decision decide(const Evidence& evidence, Margin margin, std::size_t combinations_tested) {
  const double rise_w = mean_of(evidence.predicted_rises_w);
  const double margin_w = std::max(margin.share * std::abs(rise_w), margin.least_w);
  if (evidence.interactions_w.size() < 2) {
    return {.margin_w = margin_w};
  }

  // A margin that is a share of the rise is itself measured, so its noise belongs in the standard error.
  const double share = margin_w > margin.least_w ? std::copysign(margin.share, rise_w) : 0;
  const std::vector<double> against_upper = shifted(evidence, -share);
  const std::vector<double> against_lower = shifted(evidence, share);
  const auto reach_w = [&](const std::vector<double>& values, double tail) {
    return t_reach(values, tail) + evidence.rounding_w;
  };
  const double interaction_w = mean_of(evidence.interactions_w);

  const WattRange narrow{interaction_w - reach_w(against_lower, alpha),
                         interaction_w + reach_w(against_upper, alpha)};
  if (-margin_w < narrow.low_w && narrow.high_w < margin_w) {
    return {Verdict::additive, narrow, margin_w};
  }

  const double wide_w = reach_w(interaction_w > 0 ? against_upper : against_lower,
                                alpha / static_cast<double>(combinations_tested));
  const WattRange wide{interaction_w - wide_w, interaction_w + wide_w};
  const auto is_outside = [margin_w](WattRange range) {
    return range.low_w > margin_w || range.high_w < -margin_w;
  };
  if (is_outside(wide)) {
    return {Verdict::not_additive, wide, margin_w};
  }
  return {Verdict::inconclusive, is_outside(narrow) ? wide : narrow, margin_w};
}

}  // namespace wattbench
