#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/reading.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

void insert_timing(Database& database, std::int64_t channel_id, Instant from,
                   std::optional<std::int64_t> campaign, const MeterTiming& timing);

/// Of the sources that a campaign records, apart from what other campaigns were told.
Nanoseconds longest_lag(Database& database, std::int64_t campaign);

/// The last that a campaign gave the channel.
std::optional<MeterTiming> campaign_timing(Database& database, std::int64_t campaign,
                                           const std::string& source, const std::string& key);

/// A timing that a recorder has stated for a channel.
struct RecordedTiming {
  std::int64_t channel_id = 0;
  std::string identity;
  Instant from;
  /// The campaign has given the channel a timing, which hides this one.
  bool is_overridden = false;
  MeterTiming timing;
};

/// The recorders' timings for what a campaign is now recording, in the order stated. Those that are older
/// than the campaign's own latest for the channel are left out.
std::vector<RecordedTiming> new_recorded_timings(Database& database, std::int64_t campaign);

/// Gives a channel this timing for the stretch that the campaign is now recording.
void set_campaign_timing(Database& database, std::int64_t campaign, const std::string& source,
                         const std::string& key, const MeterTiming& timing);

}  // namespace wattbench
