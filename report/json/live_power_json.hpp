#pragma once

#include <string>

#include "domain/activity/live_power.hpp"

namespace wattbench {

/// Returns one refresh of `wattbench top` as a line of JSON. It is all ASCII, so no name can steer a
/// terminal.
std::string live_power_line(const LivePower& power, const PowerModel& model, Grouping grouping);

}  // namespace wattbench
