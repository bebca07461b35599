#pragma once

#include "engine/design/plan.hpp"
#include "engine/design/stopping.hpp"

// How long a plan takes, and how much of it fits in its budget.
namespace wattbench {

/// Roughly what preparing, starting and stopping loads adds to a phase.
constexpr Nanoseconds phase_overhead = 400ms;

bool uses_gpu(const std::string& condition);

/// With no phase in the plan, the meter's default.
Nanoseconds expected_block_time(const Plan& plan, const MeterTiming& timing);

/// The most blocks that the plan may run. Throws InputError, with the time needed, if its budget could decide
/// nothing.
int blocks_within_budget(const Plan& plan, const MeterTiming& timing);

StoppingRule stopping_rule_of(const Plan& plan);

}  // namespace wattbench
