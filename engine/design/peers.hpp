#pragma once

#include <string>
#include <vector>

#include "engine/design/plan.hpp"

// These functions check the peers that a plan's network loads need.
namespace wattbench {

/// The peer of each load that needs one. An empty list stands for the default loads.
std::vector<Endpoint> peers_used(const LoadSpecs& loads, const Site& site);

/// A load whose peer is this very machine becomes `net.loopback`, so that no table shows it as the NIC.
/// Returns a warning for each.
std::vector<std::string> rename_loopback_loads(Plan& plan, const Site& site);

/// Throws InputError if a condition needs one peer twice.
void check_peers(const std::vector<Condition>& conditions, const Site& site);

}  // namespace wattbench
