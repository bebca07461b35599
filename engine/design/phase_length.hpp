#pragma once

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Whether the meter's timing is known well enough for phases that hold only a few of its readings.
bool suits_short_phases(const MeterTiming& timing);

/// The time that the readings of a short phase cover, from the start of the first window to the end of the
/// last. That is about a second more than one window, or one reading of a slow meter. With a `stretch`, the
/// phase has that many times as many readings.
Nanoseconds short_phase(const MeterTiming& timing, int stretch = 1);

/// The largest stretch. Beyond it, longer phases would save little of the time between them.
int most_stretch(const MeterTiming& timing);

}  // namespace wattbench
