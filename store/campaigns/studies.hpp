#pragma once

#include <cstdint>
#include <vector>

#include "store/connection/database.hpp"

// A study is the runs that were started together on several machines. Its name is the key `study` of each
// plan.
namespace wattbench {

/// The runs of the study that this campaign belongs to, by host and then oldest first. Just the campaign
/// itself if it belongs to none.
std::vector<std::int64_t> campaigns_of_study(Database& database, std::int64_t campaign_id);

}  // namespace wattbench
