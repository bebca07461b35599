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

/// A model gains more from many conditions than from long phases, so its plan has short ones.
Nanoseconds model_phase(const MeterTiming& timing);

/// The number of blocks of the plan model. It tests no verdict, so it runs as many as its time allows.
int model_blocks(const Plan& plan, Nanoseconds block_time);

}  // namespace wattbench
