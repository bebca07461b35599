#include "analysis/superposition/superposition.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/stats/statistics.hpp"
#include "analysis/superposition/verdict.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// The mean of `values` in the blocks that `among` has.
double mean_among(const ByBlock& values, const ByBlock& among) { return mean_of(combine(values, 0, among)); }

/// Estimates the error of a pair's interaction from the scatter of all its four conditions about their
/// blocks' means. That is unbiased however unequal their noise is, and has up to three times the degrees of
/// freedom of the interactions' own spread. Their number follows Greenhouse and Geisser (1959).
Estimate pooled_error(const std::array<const ProfileRow*, 4>& rows, const ByBlock& among) {
  std::array<std::vector<double>, 4> residuals_w;
  for (const auto& [block, unused] : among) {
    const double block_w =
        mean_by(rows, [number = block](const ProfileRow* row) { return row->block_w.at(number); });
    for (std::size_t index = 0; index < rows.size(); ++index) {
      residuals_w.at(index).push_back(rows.at(index)->block_w.at(block) - block_w);
    }
  }
  for (std::vector<double>& values_w : residuals_w) {
    const double mean_w = mean_of(values_w);
    std::ranges::for_each(values_w, [mean_w](double& watts) { watts -= mean_w; });
  }
  double trace = 0;
  double squares = 0;
  for (const std::vector<double>& first : residuals_w) {
    trace += dot_product(first, first);
    for (const std::vector<double>& second : residuals_w) {
      squares += std::pow(dot_product(first, second), 2);
    }
  }
  const auto blocks = static_cast<double>(among.size());
  return {0, std::sqrt(4 * trace / (3 * (blocks - 1)) / blocks),
          (blocks - 1) * (squares > 0 ? std::max(1.0, trace * trace / squares) : 1)};
}

/// Greenhouse and Geisser's degrees of freedom are too few on average. That suits a test that is repeated,
/// but would make an interval too wide. This is the correction of Huynh and Feldt (1976).
double unbiased_degrees_of_freedom(double degrees_of_freedom, double blocks) {
  const double factor = degrees_of_freedom / (blocks - 1);
  return blocks < 3
             ? degrees_of_freedom
             : (blocks - 1) * std::min(3.0, (blocks * factor - 2) / std::max(1e-9, blocks - 1 - factor));
}

/// Returns nothing if no block holds the combination, each of its loads and the baseline.
std::optional<SuperpositionRow> judge(const Results& results, const ProfileRow& together,
                                      const ProfileRow& base, const VerdictRule& rule) {
  const LoadSpecs& loads = together.loads;
  ByBlock base_w = base.block_w;
  for (auto& [block, watts] : base_w) {
    watts -= base.own_work_w;
  }
  const auto base_weight = static_cast<double>(loads.size() - 1);
  std::vector<ByBlock> rises_w;
  ByBlock predicted_w = base_w;
  double rounding_w = together.rounding_w + base_weight * base.rounding_w;
  double least_deviation_w = std::hypot(together.least_deviation_w, base_weight * base.least_deviation_w);
  for (const LoadSpec& load : loads) {
    const ProfileRow& alone = *results.find(load.name);
    rises_w.push_back(combine(alone.block_w, -1, base_w));
    predicted_w = combine(predicted_w, 1, rises_w.back());
    rounding_w += alone.rounding_w;
    least_deviation_w = std::hypot(least_deviation_w, alone.least_deviation_w);
  }
  const ByBlock interaction_w = combine(together.block_w, -1, predicted_w);
  if (interaction_w.empty()) {
    return std::nullopt;
  }

  double least_rise_w = HUGE_VAL;
  for (const ByBlock& rise_w : rises_w) {
    least_rise_w = std::min(least_rise_w, std::abs(mean_among(rise_w, interaction_w)));
  }
  const std::vector<double> interactions_w = values_of(interaction_w);
  const std::vector<double> predicted_rises_w =
      values_of(combine(combine(predicted_w, -1, base_w), 0, interaction_w));
  const bool has_spread = interactions_w.size() > 1;
  Evidence evidence{
      .interactions_w = interactions_w,
      .predicted_rises_w = predicted_rises_w,
      .rounding_w = rounding_w,
      .has_unseen_rise = least_rise_w < results.resolution_w,
      .least_error_w = least_deviation_w / std::sqrt(static_cast<double>(interactions_w.size()))};
  if (results.campaign.is_adaptive && loads.size() == 2 && has_spread) {
    evidence.pooled = pooled_error(
        {&together, results.find(loads[0].name), results.find(loads[1].name), &base}, interaction_w);
  } else if (!results.campaign.is_adaptive) {
    evidence.tie_w =
        hidden_by_tie_w(interactions_w, static_cast<double>(2 * loads.size()) * results.half_step_w());
  }
  const Decision decision = decide(evidence, rule);
  Estimate interaction = has_spread ? evidence.shifted(0) : Estimate{};
  if (evidence.pooled) {
    interaction.degrees_of_freedom = unbiased_degrees_of_freedom(interaction.degrees_of_freedom,
                                                                 static_cast<double>(interactions_w.size()));
  }
  return SuperpositionRow{
      .condition = together.condition,
      .baseline = base.condition,
      .predicted_w = mean_among(predicted_w, interaction_w),
      .measured_w = mean_among(together.block_w, interaction_w),
      .interaction_w = mean_of(interactions_w),
      .interval = has_spread ? std::optional(interaction.interval_95(std::max(rounding_w, evidence.tie_w)))
                             : std::nullopt,
      .decision_interval = decision.interval,
      .margin_w = decision.margin_w,
      .verdict = decision.verdict,
      .trivial = decision.verdict != Verdict::not_additive && least_rise_w < decision.margin_w,
      .more_blocks = decision.more_blocks,
      .needs_finer_meter = decision.needs_finer_meter,
      .block_w = interaction_w,
      .rounding_w = rounding_w,
      .standard_error_w = interaction.standard_error};
}

}  // namespace

std::vector<SuperpositionRow> superposition_of(const Results& results) {
  std::vector<const ProfileRow*> combinations;
  for (const ProfileRow& row : results.profile) {
    if (results.blocks > 0 && row.loads.size() > 1 &&
        std::ranges::all_of(row.loads,
                            [&](const LoadSpec& load) { return results.find(load.name) != nullptr; })) {
      combinations.push_back(&row);
    }
  }
  const Campaign& campaign = results.campaign;
  std::vector<std::pair<const ProfileRow*, const ProfileRow*>> tests;
  for (const ProfileRow* together : combinations) {
    std::vector<std::string> baselines{campaign.baseline};
    if (const LoadSpecs& loads = together->loads;
        loads.size() == 2 && waking_baseline(loads[0], loads[1]) != campaign.baseline) {
      baselines.push_back(waking_baseline(loads[0], loads[1]));
    }
    for (const std::string& baseline : baselines) {
      if (const ProfileRow* base = results.find(baseline)) {
        tests.emplace_back(together, base);
      }
    }
  }
  // A pair's second baseline is a second chance of a false `not additive`. At so low a level, the analyses of
  // an adaptive campaign are also more nearly independent chances than its level allows for.
  const VerdictRule rule{{campaign.margin.share, std::max(campaign.margin.least_w, results.resolution_w)},
                         campaign.alpha,
                         (campaign.is_adaptive ? 2 : 1) * tests.size()};
  std::vector<SuperpositionRow> rows;
  for (const auto& [together, base] : tests) {
    if (auto row = judge(results, *together, *base, rule)) {
      rows.push_back(std::move(*row));
    }
  }
  return rows;
}

std::vector<LostWork> lost_work_in(const Observations& observations, const std::string& combination) {
  std::vector<LostWork> lost;
  for (const std::string& load : load_names(observations.find(combination)->loads())) {
    const ByBlock alone = observations.find(load)->work_rate(load);
    const ByBlock shortfall = combine(alone, -1, observations.find(combination)->work_rate(load));
    if (shortfall.empty()) {
      continue;
    }
    if (const double share = mean_of(shortfall) / mean_among(alone, shortfall); share > rate_tolerance) {
      lost.push_back({load, share});
    }
  }
  return lost;
}

}  // namespace wattbench
