#pragma once

#include <string>

#include "core/work_results.hpp"

namespace wattbench {

/// Formats an interval as "2.85 to 2.95". Ends that would round to the same number are rounded outward
/// instead, and a positive lower end gets as many decimals as it needs to stay above zero.
std::string interval_text(Interval interval, int decimals);

}  // namespace wattbench
