#pragma once

#include <cstdint>
#include <optional>

#include "core/channel_choice.hpp"
#include "store/database.hpp"

namespace wattbench {

void insert_timing(Database& database, std::int64_t channel_id, Instant from,
                   std::optional<std::int64_t> campaign, const MeterTiming& timing);

/// Of the sources that a campaign records, apart from what other campaigns were told.
Nanoseconds longest_lag(Database& database, std::int64_t campaign);

/// Gives the chosen channels this timing for the stretch that the campaign is now recording.
void set_campaign_timing(Database& database, std::int64_t campaign, const ChannelChoice& channel,
                         const MeterTiming& timing);

}  // namespace wattbench
