#pragma once

#include "engine/run/host.hpp"

namespace wattbench {

/// A polled meter shows its refresh only when its value changes. If one has been too steady for that, this
/// switches a CPU load on and off until it shows, or until it is clear that the meter ignores the load.
void find_refreshes(const CampaignHost& host);

}  // namespace wattbench
