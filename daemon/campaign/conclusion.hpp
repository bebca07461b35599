#pragma once

#include "core/results.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Stores a campaign that has ended, with its results, where the views show them.
Results conclude(Database& database, Campaign campaign);

/// Concludes the campaigns of this host whose process was killed.
void recover(Database& database);

}  // namespace wattbench
