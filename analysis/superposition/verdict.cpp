#include "analysis/superposition/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

constexpr int most_blocks_foreseen = 1000;
/// The normal deviate for a statistical power of 80 %.
constexpr double likely_enough = 0.84;

/// Estimates how many more blocks would bring the bound within this distance, if the mean and spread stay the
/// same.
std::optional<int> blocks_to_clear(double distance_w, const Estimate& now, int blocks, double tail) {
  const double deviation_w = now.standard_error * std::sqrt(blocks);
  for (int more = 1; distance_w > 0 && more <= most_blocks_foreseen; more += 1 + more / 8) {
    const Estimate then{0, deviation_w / std::sqrt(blocks + more),
                        now.degrees_of_freedom * (blocks + more - 1) / (blocks - 1)};
    // No quantile that is asked for lies below two, and most of the blocks that are tried fall far short.
    if ((2 + likely_enough) * then.standard_error < distance_w &&
        then.reach(tail) + likely_enough * then.standard_error < distance_w) {
      return more;
    }
  }
  return std::nullopt;
}

}  // namespace

Estimate Evidence::shifted(double weight) const {
  std::vector<double> values(interactions_w.size());
  std::ranges::transform(
      interactions_w, predicted_rises_w, values.begin(),
      [weight](double interaction_w, double rise_w) { return interaction_w + weight * rise_w; });
  Estimate estimate = estimate_of(values);
  if (pooled) {
    // To first order, the shift scales the weights of a pair's four conditions alike.
    estimate = {estimate.value, (1 - weight) * pooled->standard_error, pooled->degrees_of_freedom};
  }
  estimate.standard_error = std::max(estimate.standard_error, least_error_w);
  return estimate;
}

Decision decide(const Evidence& evidence, const VerdictRule& rule) {
  const double rise_w = mean_of(evidence.predicted_rises_w);
  const double margin_w = std::max(rule.margin.share * std::abs(rise_w), rule.margin.least_w);
  if (evidence.interactions_w.size() < 2) {
    return {.margin_w = margin_w};
  }

  // A margin that is a share of the rise is itself measured, so its noise belongs in the standard error.
  const double share = margin_w > rule.margin.least_w ? std::copysign(rule.margin.share, rise_w) : 0;
  const Estimate against_upper = evidence.shifted(-share);
  const Estimate against_lower = evidence.shifted(share);
  const double interaction_w = mean_of(evidence.interactions_w);
  const double widening_w = std::max(evidence.rounding_w, evidence.tie_w);

  const Interval narrow{interaction_w - against_lower.reach(rule.alpha) - widening_w,
                        interaction_w + against_upper.reach(rule.alpha) + widening_w};
  if (-margin_w < narrow.low && narrow.high < margin_w && !evidence.has_unseen_rise) {
    return {Verdict::additive, narrow, margin_w};
  }

  const Estimate& nearer = interaction_w > 0 ? against_upper : against_lower;
  const auto tested = static_cast<double>(rule.combinations_tested);
  const double wide_w = nearer.reach(rule.alpha / tested) + widening_w;
  const Interval wide{interaction_w - wide_w, interaction_w + wide_w};
  const auto is_outside = [margin_w](Interval range) {
    return range.low > margin_w || range.high < -margin_w;
  };
  if (is_outside(wide)) {
    return {Verdict::not_additive, wide, margin_w};
  }

  Decision decision{Verdict::inconclusive, is_outside(narrow) ? wide : narrow, margin_w};
  const bool leans_additive = std::abs(interaction_w) < margin_w;
  const double distance_w = std::abs(std::abs(interaction_w) - margin_w) - evidence.rounding_w;
  decision.needs_finer_meter = (leans_additive && evidence.has_unseen_rise) ||
                               (distance_w <= 0 && evidence.rounding_w >= margin_w / 4);
  if (!decision.needs_finer_meter) {
    decision.more_blocks =
        blocks_to_clear(distance_w, nearer, static_cast<int>(evidence.interactions_w.size()),
                        leans_additive ? added_look_alpha : added_look_alpha / tested);
  }
  return decision;
}

}  // namespace wattbench
