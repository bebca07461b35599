#pragma once

#include <vector>

#include "domain/activity/activity.hpp"
#include "domain/campaign/phase.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Returns the samples of the phase's machine that overlap `span`, which is on the phase's clock. They are in
/// order of time, and no two overlap.
std::vector<ActivitySample> load_activity(Database& database, const Phase& phase, TimeSpan span);

}  // namespace wattbench
