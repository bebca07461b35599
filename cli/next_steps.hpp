#pragma once

#include "cli/options/command.hpp"
#include "client/backend.hpp"

// How the commands that start a campaign wait for it, and what they suggest afterwards.
namespace wattbench {

/// Returns a command such as "`wattbench resume 3 --db lab.db`". Each database numbers its own campaigns.
std::string command_on(std::string_view command, CampaignId campaign, const MachineBackend& backend);

/// Suggests `model fit` after the plan model, or `resume` if more blocks would settle an inconclusive
/// verdict.
void suggest_next_step(const Results& results, const MachineBackend& backend);

/// Starts a campaign, and prints its progress and results, or with --detach only its number. Returns the exit
/// status, which is 1 if the campaign ended early.
int start_and_show(MachineBackend& backend, const CommonOptions& options,
                   const std::function<Campaign(const EventHandler&, const std::stop_token&)>& start);

}  // namespace wattbench
