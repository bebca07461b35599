#include "engine/design/peers.hpp"

#include <algorithm>
#include <set>

#include "base/text/text.hpp"
#include "workloads/loads/catalogue.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

std::optional<Endpoint> peer_of(const LoadSpec& load, const Site& site) {
  if (!behaviour_of(load).needs_peer) {
    return std::nullopt;
  }
  try {
    return site.peer(load.device);
  } catch (const InputError&) {
    // LoadSet reports this error later, together with where the load was written.
    return std::nullopt;
  }
}

void rename_in_combinations(std::vector<std::string>& combinations, const std::string& old_name,
                            const std::string& new_name) {
  for (std::string& combination : combinations) {
    std::vector<std::string> loads = names_joined_in(combination);
    std::ranges::replace(loads, old_name, new_name);
    combination = join(loads, "+");
  }
}

}  // namespace

std::vector<Endpoint> peers_used(const LoadSpecs& loads, const Site& site) {
  std::vector<Endpoint> peers;
  for (const LoadSpec& load : loads.empty() ? usual_loads(site) : loads) {
    if (const auto peer = peer_of(load, site)) {
      peers.push_back(*peer);
    }
  }
  return peers;
}

std::vector<std::string> rename_loopback_loads(Plan& plan, const Site& site) {
  std::vector<std::string> warnings;
  for (LoadSpec& load : plan.loads) {
    const auto peer = peer_of(load, site);
    if (!peer || !is_this_machine(peer->host)) {
      continue;
    }
    const LoadSpec loopback = without_peer(load);
    if (std::ranges::count(plan.loads, loopback.name, &LoadSpec::name) > 0) {
      throw InputError("the peer {} is this machine, so {} would be {} again; name another machine",
                       peer->text(), quote(load.name), loopback.name);
    }
    warnings.push_back(fmt::format("The peer {} is this machine, so {} runs as {}.", peer->text(), load.name,
                                   loopback.name));
    if (plan.combinations) {
      rename_in_combinations(*plan.combinations, load.name, loopback.name);
    }
    load = loopback;
  }
  return warnings;
}

void check_peers(const std::vector<Condition>& conditions, const Site& site) {
  for (const Condition& condition : conditions) {
    std::set<std::string> taken;
    for (const LoadSpec& load : condition.loads) {
      if (const auto peer = peer_of(load, site); peer && !taken.insert(peer->text()).second) {
        throw InputError(
            "{} needs the peer {} twice, and a peer serves one load at a time; list the other combinations "
            "with --combinations",
            quote(condition.name), peer->text());
      }
    }
  }
}

}  // namespace wattbench
