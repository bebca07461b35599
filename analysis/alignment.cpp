#include "analysis/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "core/quantity.hpp"

namespace wattbench {
namespace {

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

std::optional<double> mean_between_marks(TimeSpan phase, std::span<const Reading> readings) {
  const std::vector<double> values = whole_readings(phase, readings, MeterTiming{});
  return values.empty() ? std::nullopt : std::optional(mean_of(values));
}

std::optional<std::string> coverage_fault(TimeSpan phase, std::span<const Reading> readings,
                                          const MeterTiming& timing) {
  if (const Nanoseconds silence = longest_silence(phase, readings, timing);
      silence > silence_limit(timing.period)) {
    return fmt::format("the meter was silent for {}", format_duration(silence));
  }
  const std::vector<double> values = whole_readings(phase, readings, timing);
  if (values.empty()) {
    return "no reading lies wholly inside it";
  }
  if (std::ranges::all_of(values, [](double watts) { return watts == 0; })) {
    return std::string(zero_fault);
  }
  return std::nullopt;
}

Nanoseconds shortest_phase(const MeterTiming& timing) {
  // A tenth of a period more allows for jitter.
  return timing.window + timing.period + timing.period / 10;
}

}  // namespace wattbench
