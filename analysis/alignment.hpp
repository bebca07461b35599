#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/reading.hpp"

// Which readings belong to a phase. Readings come in the order reported.
namespace wattbench {

/// Whether each value counts for as long as it held. Otherwise a reading counts if it lies wholly inside the
/// phase.
bool holds_values(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing);

struct HeldMean {
  double watts = 0;
  std::vector<double> values_w;
  /// No report came in the phase.
  bool is_carried_over = false;
};

/// Nothing if there is no value to go by.
std::optional<HeldMean> held_mean(TimeSpan phase, std::span<const Reading> readings,
                                  const MeterTiming& timing);

/// The shortest phase that is sure to hold a whole reading.
Nanoseconds shortest_phase(const MeterTiming& timing);

}  // namespace wattbench
