#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/options/command.hpp"
#include "domain/results/results.hpp"

// The commands that are suggested once a campaign has ended.
namespace wattbench {

/// The user's own database, or nothing for the service's.
using OwnFile = std::optional<std::filesystem::path>;

OwnFile own_file_for(const CommonOptions& options);

/// As in "`wattbench resume 3 --db lab.db`": each database numbers its own campaigns.
std::string command_on(std::string_view command, std::int64_t campaign, const OwnFile& file);

/// Where `resume` would settle an inconclusive verdict.
void suggest_more_blocks(const Results& results, const OwnFile& file);

/// 0 for a campaign that is done, and otherwise 1. Says how it ended and what can be done.
int exit_status_for(const Results& results, const OwnFile& file);

}  // namespace wattbench
