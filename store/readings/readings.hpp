#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/channel_choice.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// The channels that a campaign recorded, by source. A silent source is listed too, because it has a number.
std::vector<SourceChannels> load_channels(Database& database, std::int64_t campaign);

/// The channels of one recording.
std::vector<ChannelTraits> load_recording_channels(Database& database, std::int64_t recording_id);

/// Enough of a channel's values in a campaign, as printed, to see whether they vary. The virtual meter's
/// are passed over, because its voltage never does.
std::vector<double> first_values(Database& database, std::int64_t campaign, const std::string& source,
                                 const std::string& key);

/// The numbered frames of each stretch of recording in a campaign, in order of arrival.
std::vector<std::vector<CountedArrival>> load_counted_arrivals(Database& database, std::int64_t campaign);
void save_delays(Database& database, std::span<const FrameDelay> delays);

/// Counts, for each reason, the values of a channel that their source marked as false during a campaign's
/// phases, or anywhere in an imported file.
std::map<std::string, std::size_t> count_left_out_samples(Database& database, std::int64_t campaign,
                                                          const ChannelChoice& channel);

/// The estimates of one model source, within a campaign's finished phases, whose activity lay beyond what the
/// model has seen.
struct EstimatesBeyondSeen {
  std::string source;
  std::int64_t count = 0;
  std::vector<std::string> counters;
};

std::vector<EstimatesBeyondSeen> find_estimates_beyond_seen(Database& database, std::int64_t campaign);

}  // namespace wattbench
