#pragma once

#include <span>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Finds the frames that were delayed on their way from a meter that numbers its reports.
///
/// A report was made no later than the arrival of a later report, less the periods between the two. A delay
/// is therefore only concluded from the catching up that follows it, and a meter that pauses is left alone.
std::vector<FrameDelay> find_delays(std::span<const CountedArrival> arrivals);

}  // namespace wattbench
