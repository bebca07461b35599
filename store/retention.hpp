#pragma once

#include "store/database.hpp"

namespace wattbench {

/// Removes a batch of the readings and gaps that are older than this and belong to no campaign. True if there
/// may be more. The file does not shrink; new readings reuse the space.
bool prune_some(Database& database, Nanoseconds retention);

}  // namespace wattbench
