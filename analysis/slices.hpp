#pragma once

#include <functional>

#include "core/phase_channel.hpp"

namespace wattbench {

/// Hands over the readings reported in `reach` a piece at a time, or all at once if the meter reports on
/// change.
void read_in_slices(PhaseChannel& channel, TimeSpan reach, const MeterTiming& timing,
                    const std::function<void(const ReadingSlice&)>& visit);

}  // namespace wattbench
