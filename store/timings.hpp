#pragma once

#include <cstdint>
#include <optional>

#include "core/reading.hpp"
#include "store/database.hpp"

namespace wattbench {

void insert_timing(Database& database, std::int64_t channel_id, Instant from,
                   std::optional<std::int64_t> campaign, const MeterTiming& timing);

/// Of the sources that a campaign records, apart from what other campaigns were told.
Nanoseconds longest_lag(Database& database, std::int64_t campaign);

/// The last that a campaign gave the channel.
std::optional<MeterTiming> campaign_timing(Database& database, std::int64_t campaign,
                                           const std::string& source, const std::string& key);

/// Gives a channel this timing for the stretch that the campaign is now recording.
void set_campaign_timing(Database& database, std::int64_t campaign, const std::string& source,
                         const std::string& key, const MeterTiming& timing);

}  // namespace wattbench
