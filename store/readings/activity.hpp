#pragma once

#include <span>
#include <vector>

#include "base/os/identity.hpp"
#include "domain/activity/activity.hpp"
#include "domain/campaign/phase.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Returns the samples of the phase's machine that overlap `span`, which is on the phase's clock. They are in
/// order of time, and no two overlap.
std::vector<ActivitySample> load_activity(Database& database, const Phase& phase, TimeSpan span);

/// Stores samples as those of a campaign, with seven significant digits. A recorder uses RecordingLog
/// instead.
void save_activity(Database& database, const ClockName& clock, std::span<const ActivitySample> samples);

}  // namespace wattbench
