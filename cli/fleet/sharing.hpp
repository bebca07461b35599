#pragma once

#include "cli/fleet/fleet.hpp"

// What hosts that are measured together must not share. Plans are by the host's name.
namespace wattbench {

using HostPlans = std::map<std::string, Plan>;

/// Throws InputError if two hosts are given one channel of one broker's meter.
void check_channels_differ(const HostPlans& plans);

/// The same fault in the collected runs, whose channels the hosts may have chosen themselves. Each warning is
/// also stored with both of its campaigns, so that a report of either has it.
std::vector<std::string> warn_of_shared_channels(const Fleet& fleet, Database* database);

/// Throws InputError if one of the hosts is a peer, whether a plan or a service's configuration names it.
void check_peers_are_spare(const Fleet& fleet, const HostPlans& plans);

}  // namespace wattbench
