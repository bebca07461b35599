#include "analysis/superposition/prediction.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/model_error.hpp"
#include "analysis/power-model/term_form.hpp"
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

/// The rising levels at which a load's family ran alone, in the unit in which its own level is written.
std::vector<Placement::Level> levels_of_family(const LoadSpec& load,
                                               const std::vector<const ProfileRow*>& alone) {
  const std::optional<Rate>& rate = load.level.rate;
  std::vector<Placement::Level> levels;
  for (const ProfileRow* row : alone) {
    const auto level = level_of(*row, rate ? std::optional(rate->unit) : std::nullopt);
    if (row->loads.front().family == load.family && level > 0 &&
        std::ranges::count(levels, *level, &Placement::Level::level) == 0) {
      levels.push_back({*level, row});
    }
  }
  std::ranges::sort(levels, {}, &Placement::Level::level);
  return levels;
}

/// An interaction is extrapolated if the product of the two rises exceeds the largest measured one by this
/// factor.
constexpr double most_product_ratio = 1.5;
/// A mix is extrapolated if its watts exceed the largest measured watts by this factor.
constexpr double most_power_ratio = 1.05;

/// The means of an adaptive campaign are over different blocks, so a drift would pass for an interaction.
/// A rise is taken within each block.
double watts_without_drift(const Results& results, const ProfileRow& row) {
  return results.campaign.is_adaptive && row.rise_w
             ? results.find(results.campaign.baseline)->watts + *row.rise_w
             : row.watts;
}

/// A power model whose inputs are the levels of a mix's loads, and the values that the mix gives them.
struct ModelledMix {
  PowerModel model;
  CounterValues levels;

  [[nodiscard]] PowerEstimate estimate() const { return estimate_power(model, levels); }
};

/// Makes the rows and terms of a mix's model from one block, or from the means, and perhaps without one
/// condition.
class MixFit {
 public:
  MixFit(const Results& results, std::optional<int> block, const ProfileRow* without = nullptr)
      : results_(results), block_(block) {
    for (const ProfileRow& row : results.profile) {
      if (&row != without && !is_baseline(row.loads) && row.condition != results.campaign.baseline) {
        (row.loads.size() == 1 ? alone_ : combinations_).push_back(&row);
      }
    }
  }

  double watts(const LoadSpecs& loads) {
    ModelledMix mix = fit_loads(loads);
    const std::vector<double> rises_w = mix.estimate().term_w;
    for (std::size_t first = 0; first < loads.size(); ++first) {
      for (std::size_t second = first + 1; second < loads.size(); ++second) {
        add_interaction(loads[first], loads[second], std::abs(rises_w[first] * rises_w[second]), mix);
      }
    }
    return mix.estimate().watts;
  }

  std::set<std::string> extrapolations;
  /// If nothing shows what holding a GPU open costs, it lies between nothing and the whole of the smallest
  /// rise on that GPU. This chooses the upper end.
  bool assumes_dearest_gpu = false;
  /// Takes the creep at the upper end of its interval.
  bool assumes_most_creep = false;

 private:
  /// Returns NaN if the block lacks the condition.
  [[nodiscard]] double watts_of(const ProfileRow& row) const {
    if (block_) {
      return row.block_w.contains(*block_) ? row.block_w.at(*block_) : std::nan("");
    }
    return watts_without_drift(results_, row) + (assumes_most_creep ? row.creep_error_w : 0);
  }

  [[nodiscard]] double baseline_w(const std::string& condition, double otherwise_w) const {
    const ProfileRow* row = results_.find(condition);
    return row != nullptr ? watts_of(*row) : otherwise_w;
  }

  [[nodiscard]] double awake_w() const {
    return baseline_w(std::string(awake_condition), baseline_w(results_.campaign.baseline, 0));
  }

  /// Follows the line through a load's two lowest levels down to no work, if it has two levels.
  [[nodiscard]] std::optional<double> watts_at_level_zero(const LoadSpec& load) const {
    const std::vector<Placement::Level> levels = levels_of_family(load, alone_);
    if (levels.size() < 2) {
      return std::nullopt;
    }
    return interpolate(std::array{Point{levels[0].level, watts_of(*levels[0].row)},
                                  Point{levels[1].level, watts_of(*levels[1].row)}},
                       0);
  }

  /// Returns the power of the machine when everything that the load wakes is awake, but no work is done.
  /// Without that baseline, the levels of a GPU's loads may show it.
  [[nodiscard]] double woken_w(const LoadSpec& load) const {
    if (!load.is_on_gpu() || results_.find(load.waking_baseline) != nullptr) {
      return baseline_w(load.waking_baseline, awake_w());
    }
    double most_w = INFINITY;
    bool is_shown = false;
    for (const ProfileRow* row : alone_) {
      if (row->loads.front().waking_baseline == load.waking_baseline) {
        // Curves flatten as they rise, so each line ends too high, and the lowest is nearest the truth.
        const std::optional<double> zero_w = watts_at_level_zero(row->loads.front());
        most_w = std::min({most_w, watts_of(*row), zero_w.value_or(INFINITY)});
        is_shown |= zero_w.has_value();
      }
    }
    return is_shown || assumes_dearest_gpu ? std::max(awake_w(), most_w) : awake_w();
  }

  Placement place_and_note(const LoadSpec& load) {
    Placement placement = place(load, alone_);
    if (placement.is_outside()) {
      const bool is_above = placement.level > placement.measured.back().level;
      extrapolations.insert(
          fmt::format("{} lies {} that was measured, {}", load.name,
                      is_above ? "above the highest level" : "below the lowest level",
                      (is_above ? placement.measured.back() : placement.measured.front()).row->condition));
    }
    return placement;
  }

  /// The model's first terms are the loads' curves, in their order. Then comes a step for each baseline that
  /// they wake.
  ModelledMix fit_loads(const LoadSpecs& loads) {
    CounterValues levels;
    std::vector<TrainingRow> rows;
    std::vector<TermForm> forms;
    for (const LoadSpec& load : loads) {
      const Placement placement = place_and_note(load);
      const std::string input = fmt::format("level {}", forms.size());
      levels[input] = placement.level;
      TermForm& form = forms.emplace_back(TermForm{{input}, load.family, {0}});
      for (const auto& [level, row] : placement.measured) {
        form.knots.push_back(level);
        rows.push_back({row->condition, watts_of(*row), {{input, level}, {load.waking_baseline, 1}}});
      }
    }
    for (const LoadSpec& load : loads) {
      if (levels.try_emplace(load.waking_baseline, 1).second) {
        forms.push_back({{load.waking_baseline}, std::string(breakdown_row::waking), {0, 1}});
        rows.push_back({load.waking_baseline, woken_w(load), {{load.waking_baseline, 1}}});
      }
    }
    return {fit_through(std::move(rows), awake_w(), forms), std::move(levels)};
  }

  /// Adds a term whose input is the product of the two loads' rises. It is fitted to what the pairs of their
  /// families drew beyond the sum of their parts, which may be negative.
  void add_interaction(const LoadSpec& first, const LoadSpec& second, double product_w2, ModelledMix& mix) {
    const std::multiset<std::string> families{first.family, second.family};
    const std::string input = fmt::format("product {}", mix.model.terms.size());
    std::vector<TrainingRow> rows;
    double largest_w2 = 0;
    for (const ProfileRow* row : combinations_) {
      const LoadSpecs& pair = row->loads;
      if (pair.size() == 2 && families == std::multiset{pair[0].family, pair[1].family} &&
          results_.find(pair[0].name) != nullptr && results_.find(pair[1].name) != nullptr) {
        const PowerEstimate apart = fit_loads(pair).estimate();
        // A rise that the meter can hardly see must not scale up.
        const double measured_w2 = std::max(std::abs(apart.term_w[0]), results_.resolution_w) *
                                   std::max(std::abs(apart.term_w[1]), results_.resolution_w);
        rows.push_back({row->condition, watts_of(*row) - apart.watts, {{input, measured_w2}}});
        largest_w2 = std::max(measured_w2, largest_w2);
      }
    }
    if (largest_w2 == 0) {
      extrapolations.insert(fmt::format("{} and {} were never measured as a pair, and are taken to add up",
                                        first.family, second.family));
      return;
    }
    if (product_w2 > most_product_ratio * largest_w2) {
      extrapolations.insert(
          fmt::format("{} and {} were measured as a pair only at lower levels", first.family, second.family));
    }
    const TermForm form{{input}, first.family + "+" + second.family, {0, largest_w2}};
    mix.model.terms.push_back(fit_through(std::move(rows), 0, {form}).terms.front());
    mix.levels[input] = product_w2;
  }

  const Results& results_;
  std::optional<int> block_;
  std::vector<const ProfileRow*> alone_;
  std::vector<const ProfileRow*> combinations_;
};

/// Widens a prediction by what the unknown cost of holding a GPU open could do to it.
void allow_for_open_gpu(const Results& results, const LoadSpecs& loads, Prediction& prediction) {
  MixFit dearest(results, std::nullopt);
  dearest.assumes_dearest_gpu = true;
  const double shift_w = dearest.watts(loads) - prediction.watts;
  if (std::abs(shift_w) <= std::max(results.resolution_w, level_tolerance * std::abs(prediction.watts))) {
    return;
  }
  prediction.extrapolations.push_back(fmt::format(
      "the fixed cost of holding the GPU open is unknown, so the watts could be up to {:.1f} W {}; measure a "
      "second level of its load",
      std::abs(shift_w), shift_w > 0 ? "higher" : "lower"));
  if (prediction.interval) {
    (shift_w > 0 ? prediction.interval->high : prediction.interval->low) += shift_w;
  }
}

/// The creep's error is the same in every block, so their spread does not show it.
void allow_for_creep(const Results& results, const LoadSpecs& loads, Prediction& prediction) {
  MixFit warmest(results, std::nullopt);
  warmest.assumes_most_creep = true;
  prediction.interval =
      with_independent_error(prediction.interval, prediction.watts, warmest.watts(loads) - prediction.watts);
}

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
  Placement placement{levels_of_family(load, alone), rate ? rate->value : *load.level.share};
  if (placement.measured.empty()) {
    throw InputError("the level of {} cannot be compared with that of {}; write it in the same way",
                     quote(load.name), family.front()->condition);
  }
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
      MixFit fit(results, std::nullopt, &row);
      const double predicted_w = fit.watts(loads);
      if (loads.size() > 1 || (loads.size() == 1 && fit.extrapolations.empty())) {
        held_out_.push_back({row.condition, watts_without_drift(results, row), predicted_w});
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
  MixFit whole(results_, std::nullopt);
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
    if (const double watts = MixFit(results_, block).watts(loads); !std::isnan(watts)) {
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
  allow_for_creep(results_, loads, prediction);
  prediction.interval =
      widened_by(prediction.interval, ModelError::of(prediction.watts, results_.model_error()));
  allow_for_open_gpu(results_, loads, prediction);
  return prediction;
}

}  // namespace wattbench
