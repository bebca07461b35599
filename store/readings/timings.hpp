#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/reading.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

class Query;

/// The columns of the table `timings` that `take_timing` reads.
constexpr const char* timing_columns =
    "period_ns, window_ns, lag_ns, slack_ns, origin, on_change, accuracy, scale_verified, gain, zero_offset, "
    "curvature, curved_until";
MeterTiming take_timing(Query& row);

void insert_timing(Database& database, std::int64_t channel_id, Instant from,
                   std::optional<std::int64_t> campaign, const MeterTiming& timing);

/// How far before and after a campaign its analysis can read a recording. Those readings must be kept with
/// it.
struct Margins {
  Nanoseconds before{};
  Nanoseconds after{};
};
Margins analysis_margins(Database& database, std::int64_t recording_id);

/// The longest lag that the recorders have stated for a campaign's sources.
Nanoseconds longest_lag(Database& database, std::int64_t campaign);

/// The last timing that a campaign gave the channel.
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
