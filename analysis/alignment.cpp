#include "analysis/alignment.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// Many plugs also report by the clock. Then the first value in a phase may be stale, and is no sign of a
/// change.
bool is_regular(std::span<const Reading> readings, Instant end) {
  constexpr std::size_t intervals_judged = 4;
  if (readings.size() <= intervals_judged) {
    return false;
  }
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = readings.size() - intervals_judged; index < readings.size(); ++index) {
    intervals.push_back(readings[index].reported - readings[index - 1].reported);
  }
  const auto [shortest, longest] = std::ranges::minmax(intervals);
  return longest - shortest < shortest / 5 && end - readings.back().reported < longest * 3 / 2;
}

}  // namespace

bool holds_values(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing) {
  return timing.on_change && !is_regular(readings, phase.end + timing.lag);
}

std::optional<HeldMean> held_mean(TimeSpan phase, std::span<const Reading> readings,
                                  const MeterTiming& timing) {
  const Instant start = phase.start + timing.lag;
  const Instant end = phase.end + timing.lag;
  const auto first = std::ranges::lower_bound(readings, start, {}, &Reading::reported);
  // A report early in the phase may be a slow plug's news of its start. Before a later one, the old value
  // held.
  const bool is_prompt = first != readings.end() && first->reported < start + phase.length() / 3;
  HeldMean mean{.is_carried_over = first == readings.end()};
  double joules = 0;
  Seconds counted{};
  for (auto reading = is_prompt || first == readings.begin() ? first : std::prev(first);
       reading != readings.end(); ++reading) {
    const Instant until =
        std::next(reading) == readings.end() ? end : std::min(end, std::next(reading)->reported);
    if (const Seconds held = until - std::max(start + timing.window, reading->reported); held > 0s) {
      joules += reading->value * held.count();
      counted += held;
      mean.values_w.push_back(reading->value);
    }
  }
  if (counted == 0s) {
    return std::nullopt;
  }
  mean.watts = joules / counted.count();
  return mean;
}

Nanoseconds shortest_phase(const MeterTiming& timing) {
  // A tenth of a period more allows for jitter.
  return timing.window + timing.slack + timing.period + timing.period / 10;
}

}  // namespace wattbench
