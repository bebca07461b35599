#pragma once

#include <optional>
#include <span>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// How long after a load has ended its power may take to fall back to rest, as this meter sees it.
Nanoseconds longest_wait_for_rest(const MeterTiming& timing);

/// The size of the latest readings' mean, if there are enough of them for one noisy value to decide nothing.
std::optional<double> latest_level_w(std::span<const Reading> readings, const MeterTiming& timing);

/// Whether the latest readings are still clearly above the resting level.
bool is_above_rest(std::span<const Reading> readings, const MeterTiming& timing,
                   std::optional<double> resting_w);

/// Whether power has stopped falling, judged from the readings made since the loads ended.
///
/// A GPU holds a raised level for seconds before it drops, which no slope reveals. So where the resting level
/// is known, power must also have come back near it.
bool has_stopped_falling(std::span<const Reading> readings, const MeterTiming& timing,
                         std::optional<double> resting_w);

}  // namespace wattbench
