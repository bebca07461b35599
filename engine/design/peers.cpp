#include "engine/design/peers.hpp"

#include <algorithm>
#include <set>

#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/design/planner.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

std::optional<Endpoint> peer_of(const std::string& load, const Site& site) {
  const LoadName name = split_load_name(load);
  if (name.component != "net" || !(name.kind.empty() || name.kind == "send" || name.kind == "receive")) {
    return std::nullopt;
  }
  try {
    return site.peer(name.device);
  } catch (const InputError&) {
    // The check of the loads says so, and where the load was written.
    return std::nullopt;
  }
}

void rename_in_combinations(std::vector<std::string>& combinations, const std::string& old_name,
                            const std::string& new_name) {
  for (std::string& combination : combinations) {
    std::vector<std::string> loads = loads_of(combination);
    std::ranges::replace(loads, old_name, new_name);
    combination = loads.empty() ? combination : join(loads, "+");
  }
}

}  // namespace

std::vector<Endpoint> peers_used(const std::vector<std::string>& loads, const Site& site) {
  std::vector<Endpoint> peers;
  for (const std::string& load : loads.empty() ? std::vector<std::string>{"net"} : loads) {
    if (const auto peer = peer_of(load, site)) {
      peers.push_back(*peer);
    }
  }
  return peers;
}

std::vector<std::string> rename_loopback_loads(Plan& plan, const Site& site) {
  std::vector<std::string> warnings;
  for (std::string& load : plan.loads) {
    const auto peer = peer_of(load, site);
    if (!peer || !is_this_machine(peer->host)) {
      continue;
    }
    const std::string loopback = "net.loopback" + load.substr(std::min(load.rfind('@'), load.size()));
    if (std::ranges::count(plan.loads, loopback) > 0) {
      throw InputError("the peer {} is this machine, so {} would be {} again; name another machine",
                       peer->text(), quote(load), loopback);
    }
    warnings.push_back(
        fmt::format("The peer {} is this machine, so {} runs as {}.", peer->text(), load, loopback));
    if (plan.combinations) {
      rename_in_combinations(*plan.combinations, load, loopback);
    }
    load = loopback;
  }
  return warnings;
}

void check_peers(const Plan& plan, const Site& site) {
  for (const std::string& condition : conditions_of(plan)) {
    std::set<std::string> taken;
    for (const std::string& load : loads_of(condition)) {
      if (const auto peer = peer_of(load, site); peer && !taken.insert(peer->text()).second) {
        throw InputError(
            "{} needs the peer {} twice, and a peer serves one load at a time; list the other combinations "
            "with --combinations",
            quote(condition), peer->text());
      }
    }
  }
}

}  // namespace wattbench
