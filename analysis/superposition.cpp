#include "analysis/superposition.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/verdict.hpp"
#include "core/condition.hpp"

namespace wattbench {
namespace {

/// The mean of `values` in the blocks that `among` has.
double mean_among(const ByBlock& values, const ByBlock& among) {
  return mean_of(values_of(combine(values, 0, among)));
}

std::vector<LostWork> lost_work_in(const Observations& observations, const std::string& combination) {
  std::vector<LostWork> lost;
  for (const std::string& load : loads_of(combination)) {
    const ByBlock together = observations.find(combination)->work_rate(load);
    const ByBlock alone = observations.find(load)->work_rate(load);
    if (combine(together, 0, alone).empty()) {
      continue;
    }
    const double share = 1 - mean_among(together, alone) / mean_among(alone, together);
    if (share > rate_tolerance) {
      lost.push_back({load, share});
    }
  }
  return lost;
}

/// Nothing if no block holds the combination, each of its loads and the baseline.
std::optional<SuperpositionRow> judge(const Observations& observations, const std::string& combination,
                                      const std::string& baseline, Margin margin,
                                      std::size_t combinations_tested) {
  const ConditionRecord* base = observations.find(baseline);
  if (base == nullptr) {
    return std::nullopt;
  }
  const ConditionRecord& together = *observations.find(combination);
  const std::vector<std::string> loads = loads_of(combination);
  const ByBlock base_w = base->watts();

  std::vector<ByBlock> rises_w;
  ByBlock predicted_w = base_w;
  double rounding_w = observations.rounding_w(together) +
                      static_cast<double>(loads.size() - 1) * observations.rounding_w(*base);
  for (const std::string& load : loads) {
    const ConditionRecord& alone = *observations.find(load);
    rises_w.push_back(combine(alone.watts(), -1, base_w));
    predicted_w = combine(predicted_w, 1, rises_w.back());
    rounding_w += observations.rounding_w(alone);
  }
  const ByBlock interaction_w = combine(together.watts(), -1, predicted_w);
  if (interaction_w.empty()) {
    return std::nullopt;
  }

  const std::vector<double> interactions_w = values_of(interaction_w);
  const std::vector<double> predicted_rises_w =
      values_of(combine(combine(predicted_w, -1, base_w), 0, interaction_w));
  const Decision decision =
      decide({interactions_w, predicted_rises_w, rounding_w}, margin, combinations_tested);
  const auto is_small = [&](const ByBlock& rise_w) {
    return std::abs(mean_among(rise_w, interaction_w)) < decision.margin_w;
  };
  return SuperpositionRow{.condition = combination,
                          .baseline = baseline,
                          .predicted_w = mean_among(predicted_w, interaction_w),
                          .measured_w = mean_among(together.watts(), interaction_w),
                          .interaction_w = mean_of(interactions_w),
                          .interval = interval_95(interactions_w, rounding_w),
                          .decision_interval = decision.interval,
                          .margin_w = decision.margin_w,
                          .verdict = decision.verdict,
                          .trivial = std::ranges::any_of(rises_w, is_small),
                          .lost_work = lost_work_in(observations, combination)};
}

}  // namespace

std::vector<SuperpositionRow> superposition_of(const Observations& observations, const std::string& baseline,
                                               Margin margin) {
  if (observations.blocks() == 0) {
    return {};
  }
  margin.least_w = std::max(margin.least_w, observations.resolution_w());
  std::vector<std::string> combinations = observations.conditions();
  std::erase_if(combinations, [&](const std::string& condition) {
    const std::vector<std::string> loads = loads_of(condition);
    return loads.size() < 2 ||
           !std::ranges::all_of(loads, [&](const auto& load) { return observations.find(load); });
  });

  std::vector<SuperpositionRow> rows;
  for (const std::string& combination : combinations) {
    std::vector<std::string> baselines{baseline};
    if (const auto loads = loads_of(combination);
        loads.size() == 2 && waking_baseline(loads[0], loads[1]) != baseline) {
      baselines.push_back(waking_baseline(loads[0], loads[1]));
    }
    for (const std::string& against : baselines) {
      if (auto row = judge(observations, combination, against, margin, combinations.size())) {
        rows.push_back(std::move(*row));
      }
    }
  }
  return rows;
}

}  // namespace wattbench
