#pragma once

#include "client/via_service.hpp"
#include "engine/run/host.hpp"

namespace wattbench {

/// Records the sources while the work is done, and prints nothing. The caller holds the CampaignLock.
LocatedResults record_during(const std::vector<std::string>& urls, const std::filesystem::path& file,
                             const std::stop_token& stop,
                             const std::function<Results(const CampaignHost&)>& work);

}  // namespace wattbench
