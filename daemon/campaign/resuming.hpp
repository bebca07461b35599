#pragma once

#include <optional>

#include "daemon/campaign/plan.hpp"
#include "store/database.hpp"

namespace wattbench {

/// With no id, the latest that was cut short. Throws InputError if it cannot be resumed on this machine.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id);

Plan stored_plan(const Campaign& campaign);

}  // namespace wattbench
