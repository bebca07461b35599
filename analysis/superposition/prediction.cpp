#include "analysis/superposition/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/stats/statistics.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// A rate that was held is a little off the one asked for.
constexpr double level_tolerance = 0.03;

/// The level at which a load ran alone, in `unit` or else as a share of its maximum. That is what the load
/// reported or, if it was imported, what its name says.
std::optional<double> level_of(const ProfileRow& row, std::optional<RateUnit> unit) {
  const Level& named = row.loads.front().level;
  if (!unit) {
    return row.share ? row.share : named.share;
  }
  const auto held = rate_unit_with(row.rate_unit);
  const std::optional<Rate> rate = row.rate && held ? Rate{*row.rate, *held} : named.rate;
  return rate ? convert(*rate, *unit) : std::nullopt;
}

/// An interaction is extrapolated if the product of the two rises exceeds the largest measured one by this
/// factor.
constexpr double most_product_ratio = 1.5;
/// A mix is extrapolated if its watts exceed the largest measured watts by this factor.
constexpr double most_power_ratio = 1.05;

/// The model as fitted to one block, or to the means, and perhaps without one condition.
class Fit {
 public:
  Fit(const Results& results, std::optional<int> block, const ProfileRow* without = nullptr)
      : results_(results), block_(block) {
    for (const ProfileRow& row : results.profile) {
      if (&row != without && !is_baseline(row.loads) && row.condition != results.campaign.baseline) {
        (row.loads.size() == 1 ? alone_ : combinations_).push_back(&row);
      }
    }
  }

  double watts(const LoadSpecs& loads) {
    double sum_w = without_interactions_w(loads);
    for (std::size_t first = 0; first < loads.size(); ++first) {
      for (std::size_t second = first + 1; second < loads.size(); ++second) {
        sum_w += interaction_w(loads[first], loads[second]);
      }
    }
    return sum_w;
  }

  std::set<std::string> extrapolations;

 private:
  /// Returns NaN if the block lacks the condition.
  [[nodiscard]] double watts_of(const ProfileRow& row) const {
    if (!block_) {
      return row.watts;
    }
    return row.block_w.contains(*block_) ? row.block_w.at(*block_) : std::nan("");
  }

  [[nodiscard]] double baseline_w(const std::string& condition, double otherwise_w) const {
    const ProfileRow* row = results_.find(condition);
    return row != nullptr ? watts_of(*row) : otherwise_w;
  }

  [[nodiscard]] double awake_w() const {
    return baseline_w(std::string(awake_condition), baseline_w(results_.campaign.baseline, 0));
  }

  /// Returns the power of the machine when everything that the load wakes is awake, but no work is done.
  [[nodiscard]] double woken_w(const LoadSpec& load) const {
    return baseline_w(load.waking_baseline, awake_w());
  }

  double net_rise_w(const LoadSpec& load) {
    const Placement placement = place(load, alone_);
    if (placement.is_outside()) {
      extrapolations.insert(
          fmt::format("{} lies {} that was measured, {}", load.name,
                      placement.level > placement.measured.back().level ? "above the highest level"
                                                                        : "below the lowest level",
                      (placement.level > placement.measured.back().level ? placement.measured.back()
                                                                         : placement.measured.front())
                          .row->condition));
    }
    std::vector<Point> curve{{0, 0}};
    for (const Placement::Level& measured : placement.measured) {
      curve.push_back({measured.level, watts_of(*measured.row) - woken_w(load)});
    }
    return interpolate(curve, placement.level);
  }

  double without_interactions_w(const LoadSpecs& loads) {
    double sum_w = awake_w();
    std::set<std::string> woken;
    for (const LoadSpec& load : loads) {
      sum_w += net_rise_w(load) + (woken.insert(load.waking_baseline).second ? woken_w(load) - awake_w() : 0);
    }
    return sum_w;
  }

  double interaction_w(const LoadSpec& first, const LoadSpec& second) {
    const std::multiset<std::string> families{first.family, second.family};
    const double product_w2 = net_rise_w(first) * net_rise_w(second);
    double moment = 0;
    double weight = 0;
    double largest_w2 = 0;
    for (const ProfileRow* row : combinations_) {
      const LoadSpecs& pair = row->loads;
      if (pair.size() == 2 && families == std::multiset{pair[0].family, pair[1].family} &&
          results_.find(pair[0].name) != nullptr && results_.find(pair[1].name) != nullptr) {
        // A rise that the meter can hardly see must not scale up.
        const auto seen_w = [this](const LoadSpec& load) {
          return std::max(std::abs(net_rise_w(load)), results_.resolution_w);
        };
        const double measured_w2 = seen_w(pair[0]) * seen_w(pair[1]);
        moment += measured_w2 * (watts_of(*row) - without_interactions_w(pair));
        weight += measured_w2 * measured_w2;
        largest_w2 = std::max(largest_w2, measured_w2);
      }
    }
    if (weight == 0) {
      extrapolations.insert(fmt::format("{} and {} were never measured as a pair, and are taken to add up",
                                        first.family, second.family));
      return 0;
    }
    if (std::abs(product_w2) > most_product_ratio * largest_w2) {
      extrapolations.insert(
          fmt::format("{} and {} were measured as a pair only at lower levels", first.family, second.family));
    }
    return moment / weight * std::abs(product_w2);
  }

  const Results& results_;
  std::optional<int> block_;
  std::vector<const ProfileRow*> alone_;
  std::vector<const ProfileRow*> combinations_;
};

}  // namespace

bool Placement::is_outside() const {
  return level < measured.front().level * (1 - level_tolerance) ||
         level > measured.back().level * (1 + level_tolerance);
}

Placement place(const LoadSpec& load, const std::vector<const ProfileRow*>& alone) {
  std::vector<const ProfileRow*> family;
  std::vector<std::string> names;
  for (const ProfileRow* row : alone) {
    if (row->condition == load.name) {
      return {{{1, row}}, 1};
    }
    names.push_back(row->condition);
    if (row->loads.front().family == load.family) {
      family.push_back(row);
    }
  }
  if (family.empty() || !load.level.is_given()) {
    throw InputError("{} {}; the loads that were measured alone are {}", quote(load.name),
                     family.empty() ? "was not measured" : "needs a level, as in @30%",
                     names.empty() ? "none" : join(names));
  }
  const std::optional<Rate>& rate = load.level.rate;
  Placement placement{.level = rate ? rate->value : *load.level.share};
  for (const ProfileRow* row : family) {
    const auto measured = level_of(*row, rate ? std::optional(rate->unit) : std::nullopt);
    if (measured && std::ranges::count(placement.measured, *measured, &Placement::Level::level) == 0) {
      placement.measured.push_back({*measured, row});
    }
  }
  if (placement.measured.empty()) {
    throw InputError("the level of {} cannot be compared with that of {}; write it in the same way",
                     quote(load.name), family.front()->condition);
  }
  std::ranges::sort(placement.measured, {}, &Placement::Level::level);
  return placement;
}

MixPredictor::MixPredictor(const Results& results) : results_(results) {
  if (results.find(results.campaign.baseline) == nullptr) {
    throw InputError("campaign {} has no figure for {}, so nothing can be predicted from it",
                     results.campaign.id, results.campaign.baseline);
  }
  for (const ProfileRow& row : results.profile) {
    const LoadSpecs& loads = row.loads;
    try {
      Fit fit(results, std::nullopt, &row);
      const double predicted_w = fit.watts(loads);
      if (loads.size() > 1 || (loads.size() == 1 && fit.extrapolations.empty())) {
        held_out_.push_back({row.condition, row.watts, predicted_w});
      }
    } catch (const InputError&) {
      // Without this row, nothing is known of its load.
      continue;
    }
  }
}

std::optional<double> MixPredictor::held_out_error() const {
  if (held_out_.empty()) {
    return std::nullopt;
  }
  return std::sqrt(mean_by(
      held_out_, [](const HeldOut& held) { return std::pow(held.predicted_w / held.measured_w - 1, 2); }));
}

Prediction MixPredictor::predict(const Condition& mix) const {
  const LoadSpecs& loads = mix.loads;
  if (const ProfileRow* row = results_.find(mix.name);
      row != nullptr && (is_baseline(loads) || mix.name == results_.campaign.baseline)) {
    return {mix.name, row->watts, row->interval};
  }
  if (loads.empty()) {
    throw InputError("{} was not measured", quote(mix.name));
  }
  Fit whole(results_, std::nullopt);
  Prediction prediction{condition_of(loads).name, whole.watts(loads)};
  prediction.extrapolations.assign(whole.extrapolations.begin(), whole.extrapolations.end());
  if (loads.size() > 2) {
    const ProfileRow* measured = results_.find(prediction.mix);
    prediction.extrapolations.push_back(fmt::format(
        "the model knows only how pairs interact{}",
        measured != nullptr ? fmt::format(", and this mix was measured at {:.1f} W", measured->watts) : ""));
  }
  const auto size_w = [](const ProfileRow& row) { return std::abs(row.watts); };
  if (const double highest_w = size_w(std::ranges::max(results_.profile, {}, size_w));
      std::abs(prediction.watts) > most_power_ratio * highest_w) {
    prediction.extrapolations.push_back(
        fmt::format("nothing above {:.1f} W was measured, so a power cap would not have shown", highest_w));
  }

  std::vector<double> by_block_w;
  double rounding_w = 0;
  for (const ProfileRow& row : results_.profile) {
    rounding_w = std::max(rounding_w, row.rounding_w * static_cast<double>(2 * loads.size() - 1));
  }
  for (const auto& [block, unused] : results_.find(results_.campaign.baseline)->block_w) {
    if (const double watts = Fit(results_, block).watts(loads); !std::isnan(watts)) {
      by_block_w.push_back(watts);
    }
  }
  if (by_block_w.size() > 1) {
    const Estimate model_error{0, held_out_error().value_or(0) * prediction.watts,
                               std::max<double>(2, static_cast<double>(held_out_.size()))};
    const double tie_w =
        hidden_by_tie_w(by_block_w, results_.half_step_w() * static_cast<double>(2 * loads.size() - 1));
    prediction.interval = interval_of_amount(
        prediction.watts, std::hypot(estimate_of(by_block_w).reach(0.025), model_error.reach(0.025)),
        std::max(rounding_w, tie_w), by_block_w);
  }
  return prediction;
}

}  // namespace wattbench
