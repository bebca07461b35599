#pragma once

#include <string>
#include <vector>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

// Describes a campaign's channel, and checks it for known problems.
namespace wattbench {

/// The results must have a profile.
Warnings channel_warnings(Database& database, const Results& results,
                          const std::vector<SourceChannels>& seen);

/// Whether the board says that it has no voltage sensor, or reports a voltage that never moves.
bool reads_apparent_power(Database& database, const Campaign& campaign, const SourceChannels& source);

std::string coverage_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

/// Says that a model estimated the results, and where a model's activity lay beyond what it has seen.
Warnings warnings_about_estimates(Database& database, const Results& results);

}  // namespace wattbench
