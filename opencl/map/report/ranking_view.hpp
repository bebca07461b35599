#pragma once

#include <vector>

#include "opencl/map/report/advice.hpp"

namespace wattbench {

void print_advice(const LoadedModel& model, const Advice& advice);
void print_advice_json(const LoadedModel& model, const Advice& advice);

/// Prints a line for each ranking, or every detail if there is only one.
void print_advice_list(const LoadedModel& model, const std::vector<Advice>& list);
void print_advice_list_json(const LoadedModel& model, const std::vector<Advice>& list);

}  // namespace wattbench
