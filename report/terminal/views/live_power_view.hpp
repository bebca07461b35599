#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "domain/activity/live_power.hpp"

namespace wattbench {

/// Lays out one refresh of `wattbench top`. To keep within `most_lines`, the smallest processes or groups
/// share a row. Users' text is escaped.
std::vector<std::string> live_power_lines(const LivePower& power, const PowerModel& model, Grouping grouping,
                                          std::size_t most_lines);

}  // namespace wattbench
