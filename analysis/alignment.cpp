#include "analysis/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "core/quantity.hpp"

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

std::optional<PhaseMean> held_mean(TimeSpan phase, std::span<const Reading> readings,
                                   const MeterTiming& timing) {
  const Instant start = phase.start + timing.lag;
  const Instant end = phase.end + timing.lag;
  const auto first = std::ranges::lower_bound(readings, start, {}, &Reading::reported);
  // A report early in the phase may be a slow plug's news of its start. Before a later one, the old value
  // held.
  const bool is_prompt = first != readings.end() && first->reported < start + phase.length() / 3;
  PhaseMean mean{.is_carried_over = first == readings.end()};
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

}  // namespace

std::vector<double> whole_readings(TimeSpan phase, std::span<const Reading> readings,
                                   const MeterTiming& timing) {
  std::vector<double> values;
  for (const Reading& reading : readings) {
    if (phase.contains(timing.window_of(reading.reported))) {
      values.push_back(reading.value);
    }
  }
  return values;
}

Nanoseconds longest_silence(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing) {
  Nanoseconds longest{};
  Instant heard = phase.start;
  for (const Reading& reading : readings) {
    const Instant made = std::clamp(timing.window_of(reading.reported).end, phase.start, phase.end);
    longest = std::max(longest, made - heard);
    heard = made;
  }
  return std::max(longest, phase.end - heard);
}

std::optional<PhaseMean> phase_mean(TimeSpan phase, std::span<const Reading> readings,
                                    const MeterTiming& timing) {
  if (timing.on_change && !is_regular(readings, phase.end + timing.lag)) {
    return held_mean(phase, readings, timing);
  }
  std::vector<double> values_w = whole_readings(phase, readings, timing);
  return values_w.empty() ? std::nullopt : std::optional(PhaseMean{mean_of(values_w), std::move(values_w)});
}

std::optional<double> mean_between_marks(TimeSpan phase, std::span<const Reading> readings) {
  const std::vector<double> values = whole_readings(phase, readings, MeterTiming{});
  return values.empty() ? std::nullopt : std::optional(mean_of(values));
}

std::optional<std::string> coverage_fault(TimeSpan phase, std::span<const Reading> readings,
                                          const MeterTiming& timing, Nanoseconds forgiven_silence) {
  if (const Nanoseconds silence = longest_silence(phase, readings, timing);
      silence > std::max(timing.longest_silence(), forgiven_silence)) {
    return fmt::format("the meter was silent for {}", format_duration(silence));
  }
  const auto mean = phase_mean(phase, readings, timing);
  if (!mean) {
    return "no reading lies wholly inside it";
  }
  if (std::ranges::all_of(mean->values_w, [](double watts) { return watts == 0; })) {
    return std::string(zero_fault);
  }
  return std::nullopt;
}

Nanoseconds shortest_phase(const MeterTiming& timing) {
  // A tenth of a period more allows for jitter.
  return timing.window + timing.slack + timing.period + timing.period / 10;
}

}  // namespace wattbench
