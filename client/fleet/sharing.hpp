#pragma once

#include "client/fleet/fleet.hpp"

// Hosts that are measured together must not share a channel, or serve each other as peers.
namespace wattbench {

/// The key is the host's name.
using HostPlans = std::map<std::string, Plan>;

/// Throws InputError if two hosts are given one channel of one broker's meter.
void check_channels_differ(const HostPlans& plans);

/// Throws InputError if two hosts would read one channel, counting the meters and channels that the plans
/// leave to each host's service.
void check_channels_differ(const Fleet& fleet, HostPlans plans);

/// Looks for a shared channel in the collected runs, whose channels the hosts may have chosen themselves. Two
/// campaigns that read one channel at the same time lose their results in this database. Returns a sentence
/// for each clash, which is also stored as a warning of both campaigns.
Warnings reject_shared_channels(const Fleet& fleet, Database& database);

/// Throws InputError if one of the hosts is a peer, whether a plan or a service's configuration names it.
void check_peers_are_spare(const Fleet& fleet, const HostPlans& plans);

}  // namespace wattbench
