#pragma once

#include <cstdint>

#include <span>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/channel_choice.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// What was recorded during a campaign, source by source. A silent one is listed too: it has a number.
std::vector<SourceChannels> load_channels(Database& database, std::int64_t campaign);

/// Enough of a channel's values in a campaign, as printed, to see whether they vary. The virtual meter's
/// are passed over, because its voltage never does.
std::vector<double> first_values(Database& database, std::int64_t campaign, const std::string& source,
                                 const std::string& key);

/// The numbered frames of each stretch of recording in a campaign, in order of arrival.
std::vector<std::vector<CountedArrival>> load_counted_arrivals(Database& database, std::int64_t campaign);
void save_delays(Database& database, std::span<const FrameDelay> delays);

}  // namespace wattbench
