#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "domain/meter/channel_choice.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Counts, for each reason, the values of a channel that their source marked as false during a campaign's
/// phases, or anywhere in an imported file.
std::map<std::string, std::size_t> count_left_out_samples(Database& database, std::int64_t campaign,
                                                          const ChannelChoice& channel);

}  // namespace wattbench
