#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/design/plan.hpp"

// Named plans. A version's loads and levels never change, so that its results can be compared across
// releases.
namespace wattbench {

/// The plan that a power model is fitted to.
constexpr std::string_view model_plan = "model-1";

/// Returns a plan's name with its version, as in standard-1, or nothing if there is no such plan. A name
/// without a version means the latest.
std::optional<std::string> versioned_plan_name(std::string_view name);

/// Replaces the components that a named plan lists, such as "cpu" or "disk:nvme", by that plan's loads and
/// combinations. A plan that has them already, as a stored plan does, is left as it is.
void lay_out_named_plan(Plan& plan);

using ReasonToLeaveOut = std::function<std::optional<std::string>(const LoadSpec&)>;

/// Removes from a plan that is laid out each load that has a reason, with its combinations. Returns a
/// sentence for each kind of load that went. Throws InputError if no load is left.
std::vector<std::string> leave_out_loads(Plan& plan, const ReasonToLeaveOut& reason_for);

/// The ways in which a named plan departs from the usual design.
struct PlanRules {
  /// The length of a phase of fixed length, if the plan gives none.
  Nanoseconds (*phase)(const MeterTiming& timing);
  /// The number of blocks, if the plan gives none. If this is null, the campaign runs until it is decided.
  int (*blocks)(const Plan& plan, Nanoseconds block_time) = nullptr;
  /// Loads that the machine cannot run, or that the meter cannot see, are left out and not refused.
  bool leaves_out_loads = false;
};

PlanRules rules_of(const Plan& plan);

}  // namespace wattbench
