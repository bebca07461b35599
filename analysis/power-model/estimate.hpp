#pragma once

#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// The counters that the model's terms use and `activity` lacks. No estimate can be made without them.
std::vector<std::string> missing_inputs(const PowerModel& model, const CounterValues& activity);

/// Applies a model. The activity must lack none of its inputs.
PowerEstimate estimate_power(const PowerModel& model, const CounterValues& activity);

}  // namespace wattbench
