#include "analysis/meter/phase_timing.hpp"

#include <algorithm>
#include <map>

#include "analysis/meter/screening.hpp"
#include "analysis/meter/timing_fit.hpp"

namespace wattbench {
namespace {

constexpr std::size_t least_phases = 5;
constexpr std::size_t most_phases = 300;
constexpr std::size_t most_conditions = 48;
constexpr std::size_t most_readings = 400'000;

/// Skips labels that overlap other phases, because such a label is not a load of its own.
std::vector<ConditionStretch> stretches_of(std::span<const Phase> phases) {
  std::vector<const Phase*> ordered;
  for (const Phase& phase : phases) {
    ordered.push_back(&phase);
  }
  std::ranges::stable_sort(ordered, {}, [](const Phase* phase) { return phase->span.start; });
  std::map<std::string, std::size_t> conditions;
  std::vector<ConditionStretch> stretches;
  for (std::size_t index = 0;
       index < ordered.size() && stretches.size() < most_phases && conditions.size() < most_conditions;
       ++index) {
    const Phase& phase = *ordered[index];
    const bool overlaps_next =
        index + 1 < ordered.size() && ordered[index + 1]->span.start + overlap_tolerance < phase.span.end;
    const bool overlaps_last =
        !stretches.empty() && phase.span.start + overlap_tolerance < stretches.back().span.end;
    if (!overlaps_last && (phase.block || !overlaps_next)) {
      stretches.push_back(
          {phase.span, conditions.try_emplace(phase.condition.name, conditions.size()).first->second});
    }
  }
  return conditions.size() > 1 ? stretches : std::vector<ConditionStretch>{};
}

}  // namespace

std::optional<MeterTiming> first_timing(std::span<const Phase> phases, PhaseChannel& channel) {
  for (const Phase& phase : phases) {
    if (const auto timing = channel.open(phase)) {
      return timing;
    }
  }
  return std::nullopt;
}

std::optional<TimingFit> fit_timing_to_phases(std::span<const Phase> phases, PhaseChannel& channel) {
  std::vector<ConditionStretch> stretches = stretches_of(phases);
  const auto assumed = stretches.size() < least_phases ? std::nullopt : first_timing(phases, channel);
  // The times in a log of changes, or of a counter, are exact.
  if (!assumed || assumed->on_change || assumed->is_computed()) {
    return std::nullopt;
  }
  TimingLimits limits = TimingLimits::around(*assumed);
  // A file may stamp a mean with the start of its interval.
  limits.lag.low = -assumed->period;
  // Only readings near a change say anything about timing.
  const Nanoseconds reach = limits.longest_window + limits.lag.high + 2 * assumed->period;
  std::vector<Reading> readings;
  Instant read_until = stretches.front().span.start - 1ns;
  std::size_t used = 0;
  for (; used < stretches.size() && readings.size() < most_readings; ++used) {
    for (const Instant edge : {stretches[used].span.start, stretches[used].span.end}) {
      const TimeSpan near{std::max(read_until + 1ns, edge - reach / 2),
                          std::min(edge + reach, stretches.back().span.end)};
      std::ranges::copy(sound_readings(channel.reported_in(near).readings, *assumed),
                        std::back_inserter(readings));
      read_until = std::max(read_until, near.end);
    }
  }
  // Only the stretches that the readings reach are kept.
  std::erase_if(stretches, [&](const ConditionStretch& stretch) {
    return stretch.span.start > read_until + assumed->period;
  });
  return fit_timing(stretches, std::move(readings), *assumed, limits);
}

}  // namespace wattbench
