#include "analysis/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "core/quantity.hpp"

namespace wattbench {
namespace {

/// Many plugs also report by the clock. Then the first value in a phase may be stale, and is no sign of a
/// change.
bool is_regular(std::span<const Reading> readings) {
  constexpr std::size_t intervals_judged = 4;
  if (readings.size() <= intervals_judged) {
    return false;
  }
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = readings.size() - intervals_judged; index < readings.size(); ++index) {
    intervals.push_back(readings[index].reported - readings[index - 1].reported);
  }
  const auto [shortest, longest] = std::ranges::minmax(intervals);
  return longest - shortest < shortest / 5;
}

std::optional<PhaseMean> held_mean(TimeSpan phase, std::span<const Reading> readings,
                                   const MeterTiming& timing) {
  PhaseMean mean;
  const Instant settled = phase.start + timing.window + timing.lag;
  const Instant end = phase.end + timing.lag;
  double joules = 0;
  Seconds counted{};
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const Instant until = index + 1 < readings.size() ? std::min(end, readings[index + 1].reported) : end;
    const Seconds held = until - std::max(settled, readings[index].reported);
    if (readings[index].reported >= phase.start + timing.lag && held > 0s) {
      joules += readings[index].value * held.count();
      counted += held;
      mean.values_w.push_back(readings[index].value);
    }
  }
  if (counted > 0s) {
    mean.watts = joules / counted.count();
    return mean;
  }
  const auto next = std::ranges::lower_bound(readings, phase.start + timing.lag, {}, &Reading::reported);
  if (next == readings.begin() || settled >= end) {
    return std::nullopt;
  }
  return PhaseMean{std::prev(next)->value, {std::prev(next)->value}, true};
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
  if (timing.on_change && !is_regular(readings)) {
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
