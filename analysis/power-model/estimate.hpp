#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// The product of a term's inputs. The activity must lack none of them.
double product_of(const std::vector<std::string>& inputs, const CounterValues& activity);

/// The watts of a term's curve at a value of its input.
double watts_at(const ModelTerm& term, double input);

/// Returns the devices of one component whose counters the model uses.
std::set<std::string> modelled_devices(const PowerModel& model, std::string_view component);

/// The counters that the model's terms use and `activity` lacks. No estimate can be made without them.
std::vector<std::string> missing_inputs(const PowerModel& model, const CounterValues& activity);

/// Applies a model. The activity must lack none of its inputs.
PowerEstimate estimate_power(const PowerModel& model, const CounterValues& activity);

}  // namespace wattbench
