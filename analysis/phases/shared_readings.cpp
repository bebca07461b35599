#include "analysis/phases/shared_readings.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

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

 private:
  [[nodiscard]] double rise_w(const std::string& condition) const {
    const auto mean_w = means_w_.find(condition);
    return mean_w == means_w_.end() ? 0 : mean_w->second - means_w_.at(baseline_);
  }

  std::string baseline_;
  std::map<std::string, double> means_w_;
  ByBlock resting_w_;
};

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
  if (std::ranges::none_of(results.phases,
                           [](const PhasePower& power) { return power.shared_window.has_value(); })) {
    return;
  }
  const RoughWatts rough(results, phases);
  for (std::size_t index = 0; index < phases.size() && rough.has_baseline(); ++index) {
    const Phase& phase = phases[index];
    const auto power = std::ranges::lower_bound(results.phases, phase.id, {}, &PhasePower::phase_id);
    if (power == results.phases.end() || power->phase_id != phase.id || !power->shared_window) {
      continue;
    }
    // Between two phases the machine is taken to be at rest.
    const TimeSpan window = *power->shared_window;
    const double share = share_of_window(window, phase.span);
    const double others_w = rough.resting_w(phase) + rough.added_w(phase, window, share) +
                            (index > 0 ? rough.added_w(phases[index - 1], window, 0) : 0);
    const double watts = rough.resting_w(phase) + (power->watts - others_w) / share;
    power->shared_w = watts - power->watts;
    power->watts = watts;
  }
}

}  // namespace wattbench
