#include "analysis/phases/shared_readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/phases/load_effects.hpp"
#include "analysis/phases/observations.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

double share_of_window(TimeSpan window, TimeSpan span) {
  return Seconds(window.overlap(span)) / window.length();
}

/// The watts that the readings gave before any correction. They are close enough for the small terms.
class RoughWatts {
 public:
  RoughWatts(const Results& results, std::span<const Phase> phases) : baseline_(results.campaign.baseline) {
    std::map<std::string, std::vector<double>> runs_w;
    for (const Phase& phase : phases) {
      if (const PhasePower* power = measured_power(results, phase)) {
        runs_w[phase.condition.name].push_back(power->watts);
        if (phase.block && phase.condition.name == baseline_) {
          resting_w_[*phase.block] = power->watts;
        }
      }
    }
    for (const auto& [condition, values_w] : runs_w) {
      means_w_[condition] = mean_of(values_w);
    }
  }

  [[nodiscard]] bool has_baseline() const { return means_w_.contains(baseline_); }

  [[nodiscard]] double resting_w(const Phase& phase) const {
    const auto in_block = phase.block ? resting_w_.find(*phase.block) : resting_w_.end();
    return in_block != resting_w_.end() ? in_block->second : means_w_.at(baseline_);
  }

  /// Returns what a phase's loads added to a reading, beyond `whole_share` of the phase's own rise. Each load
  /// starts a little before its phase, and stops a little after it.
  [[nodiscard]] double added_w(const Phase& phase, TimeSpan window, double whole_share) const {
    const double phase_share = share_of_window(window, phase.span);
    double watts = (phase_share - whole_share) * rise_w(phase.condition.name);
    for (const LoadReport& load : phase.loads) {
      watts += (share_of_window(window, load.span.value_or(phase.span)) - phase_share) * rise_w(load.load);
    }
    return watts;
  }

  [[nodiscard]] double open_gpus_w(const Condition& condition) const {
    std::set<std::string> opened;
    double watts = 0;
    for (const LoadSpec& load : condition.loads) {
      watts +=
          load.is_on_gpu() && opened.insert(load.waking_baseline).second ? rise_w(load.waking_baseline) : 0;
    }
    return watts;
  }

 private:
  [[nodiscard]] double rise_w(const std::string& condition) const {
    const auto mean_w = means_w_.find(condition);
    return mean_w == means_w_.end() ? 0 : mean_w->second - means_w_.at(baseline_);
  }

  std::string baseline_;
  std::map<std::string, double> means_w_;
  ByBlock resting_w_;
};

/// The phases of the blocks, and the parts that were at work just before each.
struct SpillTable {
  std::vector<PhasePower*> powers;
  std::vector<TableCell> cells;
  std::vector<double> watts;
  /// For each part and phase: 1 if the part stopped working as the phase's shared reading began, and
  /// otherwise 0.
  std::map<std::string, std::vector<double>> follows;
  double degrees_of_freedom = 0;
};

SpillTable spill_table(Results& results, std::span<const Phase> phases,
                       const std::function<double(const PhasePower&)>& steady_w) {
  SpillTable table;
  std::map<std::string, std::size_t> conditions;
  std::map<int, std::size_t> blocks;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    const Phase& phase = phases[index];
    const PhasePower* power = measured_power(results, phase);
    if (power == nullptr || !phase.block) {
      continue;
    }
    table.powers.push_back(&results.phases[static_cast<std::size_t>(power - results.phases.data())]);
    table.cells.push_back({conditions.try_emplace(phase.condition.name, conditions.size()).first->second,
                           blocks.try_emplace(*phase.block, blocks.size()).first->second});
    table.watts.push_back(steady_w(*power));
    if (index == 0 || !power->shared_window ||
        phases[index - 1].span.end < power->shared_window->start - 1s) {
      continue;
    }
    const std::set<std::string> own = parts_at_work(phase.condition);
    for (const std::string& part : parts_at_work(phases[index - 1].condition)) {
      if (!own.contains(part)) {
        table.follows[part].resize(table.watts.size());
        table.follows[part].back() = 1;
      }
    }
  }
  for (auto& [part, follows] : table.follows) {
    follows.resize(table.watts.size());
  }
  table.degrees_of_freedom =
      static_cast<double>(table.watts.size()) - static_cast<double>(conditions.size() + blocks.size());
  return table;
}

bool has_shared_readings(const Results& results) {
  return std::ranges::any_of(results.phases,
                             [](const PhasePower& power) { return power.shared_window.has_value(); });
}

}  // namespace

bool can_share_readings(const MeterTiming& timing) {
  const bool is_known = timing.origin == TimingOrigin::fitted || timing.origin == TimingOrigin::given;
  return is_known && !timing.on_change && timing.period >= 2s && timing.slack <= timing.window / 50 &&
         std::chrono::abs(timing.window - timing.period) <= timing.period / 10;
}

bool lies_mostly_in(TimeSpan window, TimeSpan span) {
  constexpr double least_share = 0.75;
  return share_of_window(window, span) >= least_share;
}

std::optional<TimeSpan> shared_window_of(TimeSpan phase, std::span<const Reading> readings,
                                         const MeterTiming& timing) {
  std::optional<TimeSpan> shared;
  for (const Reading& reading : can_share_readings(timing) ? readings : readings.first(0)) {
    const TimeSpan window = timing.window_of(reading.reported);
    if (phase.contains(window)) {
      return std::nullopt;
    }
    if (!shared && lies_mostly_in(window, phase)) {
      shared = window;
    }
  }
  return shared;
}

std::optional<TimeSpan> shared_window_in(TimeSpan phase, PhaseChannel& channel, const MeterTiming& timing) {
  if (!can_share_readings(timing) || phase.length() > 3 * timing.period) {
    return std::nullopt;
  }
  return shared_window_of(
      phase, channel.reported_in({phase.start, phase.end + timing.lag + timing.period}).readings, timing);
}

void allow_for_shared_readings(Results& results, std::span<const Phase> phases) {
  if (!has_shared_readings(results)) {
    return;
  }
  const RoughWatts rough(results, phases);
  for (std::size_t index = 0; index < phases.size() && rough.has_baseline(); ++index) {
    const Phase& phase = phases[index];
    const auto power = std::ranges::lower_bound(results.phases, phase.id, {}, &PhasePower::phase_id);
    if (power == results.phases.end() || power->phase_id != phase.id || !power->shared_window) {
      continue;
    }
    // Between two phases the machine is taken to be at rest, apart from the GPUs that are being opened.
    const TimeSpan window = *power->shared_window;
    const double share = share_of_window(window, phase.span);
    const double others_w = rough.resting_w(phase) + rough.added_w(phase, window, share) +
                            (1 - share) * rough.open_gpus_w(phase.condition) +
                            (index > 0 ? rough.added_w(phases[index - 1], window, 0) : 0);
    const double watts = rough.resting_w(phase) + (power->watts - others_w) / share;
    power->shared_w = watts - power->watts;
    power->watts = watts;
  }
}

bool allow_for_spill(Results& results, std::span<const Phase> phases,
                     const std::function<double(const PhasePower&)>& steady_w) {
  if (!has_shared_readings(results)) {
    return false;
  }
  SpillTable table = spill_table(results, phases, steady_w);
  bool has_found = false;
  // The clearest spill goes first, because it may account for what looks like another.
  while (!table.follows.empty() && table.degrees_of_freedom > 1) {
    const std::vector<double> residuals_w = two_way_residuals(table.watts, table.cells);
    std::map<std::string, Estimate> spills;
    for (const auto& [part, follows] : table.follows) {
      const std::vector<double> residuals = two_way_residuals(follows, table.cells);
      // A part that always, or never, comes before the same conditions cannot be told from them.
      if (const double spread = dot_product(residuals, residuals); spread > 1) {
        const double spill_w = dot_product(residuals, residuals_w) / spread;
        const double left_w2 =
            std::max(0.0, dot_product(residuals_w, residuals_w) - spill_w * spill_w * spread);
        spills[part] = {spill_w, std::sqrt(left_w2 / table.degrees_of_freedom / spread),
                        table.degrees_of_freedom};
      }
    }
    const auto clearest = std::ranges::max_element(spills, {}, [](const auto& entry) {
      return std::abs(entry.second.value) / (entry.second.standard_error + 1e-12);
    });
    if (constexpr double tail = 0.0005;
        clearest == spills.end() || std::abs(clearest->second.value) <= clearest->second.reach(tail)) {
      break;
    }
    const std::vector<double> follows = std::move(table.follows.extract(clearest->first).mapped());
    for (std::size_t index = 0; index < follows.size(); ++index) {
      const double spill_w = clearest->second.value * follows[index];
      table.watts[index] -= spill_w;
      table.powers[index]->watts -= spill_w;
      table.powers[index]->shared_w -= spill_w;
    }
    has_found = true;
  }
  return has_found;
}

}  // namespace wattbench
