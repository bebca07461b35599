#include "engine/design/budget.hpp"

#include <algorithm>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/calibration/meter_check.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds gpu_phase_overhead = 2s;
/// One gives no interval.
constexpr int least_deciding_blocks = 2;

}  // namespace

bool uses_gpu(const std::string& condition) {
  return std::ranges::any_of(loads_of(condition),
                             [](const std::string& load) { return gpu_of(load).has_value(); });
}

Nanoseconds expected_block_time(const Plan& plan, const MeterTiming& timing) {
  const Nanoseconds phase = plan.phase.value_or(default_phase(timing));
  const Nanoseconds rest = std::min(phase, timing.window + 2 * timing.period + 500ms);
  Nanoseconds time = rest;
  for (const std::string& condition : conditions_of(plan)) {
    time += phase + timing.lag + (uses_gpu(condition) ? gpu_phase_overhead : phase_overhead);
  }
  return time;
}

int blocks_within_budget(const Plan& plan, const MeterTiming& timing) {
  const Nanoseconds block_time = expected_block_time(plan, timing);
  const Nanoseconds budget = plan.budget.value_or(plan.blocks ? Nanoseconds::max() : Plan::default_budget);
  const int needed = plan.blocks.value_or(least_deciding_blocks);
  if (budget / block_time < needed) {
    const auto time_for = [&](int blocks) {
      return format_duration(std::chrono::ceil<std::chrono::seconds>(blocks * block_time));
    };
    throw InputError(
        "a budget of {} is too short{}: {} of {} conditions need {}{}. Raise --budget, or run fewer loads or "
        "shorter phases",
        format_duration(budget), plan.blocks ? "" : " to decide anything",
        count_of(static_cast<std::size_t>(needed), "block"), conditions_of(plan).size(), time_for(needed),
        plan.blocks
            ? ""
            : fmt::format(", and most verdicts at least {}", time_for(StoppingRule::first_look_block)));
  }
  return static_cast<int>(std::min<std::int64_t>(plan.last_block(), budget / block_time));
}

StoppingRule stopping_rule_of(const Plan& plan) {
  if (plan.blocks) {
    return {plan.is_extended ? StoppingRule::Kind::added : StoppingRule::Kind::fixed, *plan.blocks};
  }
  return {StoppingRule::Kind::until_decided, plan.most_blocks, plan.budget.value_or(Plan::default_budget)};
}

}  // namespace wattbench
