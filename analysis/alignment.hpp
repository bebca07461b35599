#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/phase.hpp"
#include "core/results.hpp"

// Which readings belong to a phase. Readings come in the order reported.
namespace wattbench {

/// The values of the readings whose windows lie wholly inside the phase.
std::vector<double> whole_readings(TimeSpan phase, std::span<const Reading> readings,
                                   const MeterTiming& timing);

/// A phase's watts, and the values that they rest on.
struct PhaseMean {
  double watts = 0;
  std::vector<double> values_w;
  /// A meter that reports on change said nothing in the phase, so this is its value from before.
  bool is_carried_over = false;
};

/// The mean of the whole readings. For a meter that reports on change, each value counts for as long as it
/// held. Nothing if there is no reading to go by.
std::optional<PhaseMean> phase_mean(TimeSpan phase, std::span<const Reading> readings,
                                    const MeterTiming& timing);

/// The longest stretch of the phase for which no reading came.
Nanoseconds longest_silence(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing);

/// The plain mean of the readings reported between the marks, as MLPerf and SPEC define it.
std::optional<double> mean_between_marks(TimeSpan phase, std::span<const Reading> readings);

constexpr std::string_view zero_fault = "the channel read zero throughout";

/// Why these readings cannot speak for the phase: the meter fell silent, there is no whole one, or all are
/// zero.
std::optional<std::string> coverage_fault(TimeSpan phase, std::span<const Reading> readings,
                                          const MeterTiming& timing, Nanoseconds forgiven_silence = 0s);

/// The shortest phase that is sure to hold a whole reading.
Nanoseconds shortest_phase(const MeterTiming& timing);

}  // namespace wattbench
