#pragma once

#include <optional>

#include "engine/design/plan.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// With no id, the latest run that was cut short, or else the latest if that is inconclusive. One that is
/// done has its plan lengthened by `more_blocks`, or by as many as should settle it. Throws InputError.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks);

}  // namespace wattbench
