#pragma once

#include <string>
#include <vector>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

// What there is to say about a campaign's channel, beyond its readings.
namespace wattbench {

/// For results that have a profile.
Warnings channel_warnings(Database& database, const Results& results,
                          const std::vector<SourceChannels>& seen);

/// The board says that it has no voltage sensor, or its voltage never moves.
bool reads_apparent_power(Database& database, const Campaign& campaign, const SourceChannels& source);

std::string coverage_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

}  // namespace wattbench
