#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/design/plan.hpp"

// Named plans. A version's loads and levels never change, so that its results can be compared across
// releases.
namespace wattbench {

/// Returns a plan's name with its version, as in standard-1, or nothing if there is no such plan. A name
/// without a version means the latest.
std::optional<std::string> versioned_plan_name(std::string_view name);

/// Replaces the components that a named plan lists, such as "cpu" or "disk:nvme", by that plan's loads and
/// combinations. A plan that has them already, as a stored plan does, is left as it is.
void lay_out_named_plan(Plan& plan);

}  // namespace wattbench
