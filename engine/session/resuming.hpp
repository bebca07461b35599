#pragma once

#include <optional>

#include "engine/design/plan.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Returns the campaign to resume. With no id, that is the latest run that was cut short, or else the latest
/// run. A finished campaign is extended by `more_blocks`, or by as many as should settle its verdicts. Throws
/// InputError.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks);

}  // namespace wattbench
