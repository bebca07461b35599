#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/design/plan.hpp"

// Named plans. A version's loads and levels never change, so that its results can be compared across
// releases.
namespace wattbench {

/// The name with its version, as in standard-1. A name without one means the latest. Nothing for any other
/// text.
std::optional<std::string> versioned_plan_name(std::string_view name);

/// Sets the loads and combinations of a named plan, for these components: "cpu", "disk:nvme", "net.loopback".
void lay_out_named_plan(Plan& plan, const std::vector<std::string>& components);

/// Whether its loads are the named plan's own levels, as a stored plan's are.
bool is_laid_out(const Plan& plan);

}  // namespace wattbench
