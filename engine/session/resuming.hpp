#pragma once

#include <optional>

#include "engine/design/plan.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Lengthens a finished campaign's plan by `more_blocks`, or by as many as should settle its verdicts.
void extend_campaign(Campaign& campaign, const Results& results, std::optional<int> more_blocks);

/// Returns the campaign to resume, extended if it was finished. With no id, that is the latest run that was
/// cut short, or else the latest run. Throws InputError.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks);

}  // namespace wattbench
