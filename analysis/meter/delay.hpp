#pragma once

#include <span>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// The frames that were held up on their way, from a meter that numbers its reports.
///
/// A report cannot have been made later than a following one's arrival less the periods between them. So a
/// delay is only ever concluded from the catching up that follows it, and a meter that pauses is left alone.
std::vector<FrameDelay> find_delays(std::span<const CountedArrival> arrivals);

}  // namespace wattbench
