#include "cli/fleet/sharing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "daemon/campaign/peers.hpp"
#include "store/campaigns.hpp"
#include "workloads/network_link.hpp"

namespace wattbench {
namespace {

/// Any other source is a different meter on each host.
bool is_on_network(const std::string& source) {
  return source.starts_with("mqtt") && source.find("localhost") == std::string::npos &&
         source.find("/127.") == std::string::npos;
}

struct Clash {
  std::string earlier_host;
  std::string sentence;
};

class ChannelUsers {
 public:
  /// Says so if another host has the channel already.
  std::optional<Clash> add(const std::string& host, const std::string& source, const std::string& key) {
    const std::string& first = hosts_.try_emplace({source, key}, host).first->second;
    if (first == host) {
      return std::nullopt;
    }
    return Clash{first, fmt::format("{} and {} both read channel {} of {}", first, host, key, source)};
  }

 private:
  std::map<std::pair<std::string, std::string>, std::string> hosts_;
};

bool is_called(const Member& member, const std::string& name, const std::vector<std::string>& addresses) {
  const HostFacts& facts = member.host.facts();
  const std::string& login = member.host.name();
  return name == facts.clock.host || name == login.substr(login.rfind('@') + 1) ||
         std::ranges::find_first_of(addresses, facts.addresses) != addresses.end();
}

}  // namespace

void check_channels_differ(const HostPlans& plans) {
  ChannelUsers users;
  for (const auto& [host, plan] : plans) {
    if (plan.channel.empty() || plan.sources.empty() || !std::ranges::all_of(plan.sources, is_on_network)) {
      continue;
    }
    for (const std::string& key : split(plan.channel, '+')) {
      if (const auto clash = users.add(host, join(plan.sources), key)) {
        throw InputError(
            "{}, which measures one machine. Leave the channel out, so that each host finds its own, or set "
            "it under [hosts.NAME] in a plan",
            clash->sentence);
      }
    }
  }
}

std::vector<std::string> warn_of_shared_channels(const Fleet& fleet, Database* database) {
  ChannelUsers users;
  std::map<std::string, std::int64_t> campaign_of_host;
  std::vector<std::string> warnings;
  for (const Member& member : fleet.members()) {
    if (!member.collected || !is_on_network(member.collected->channel.source)) {
      continue;
    }
    campaign_of_host[member.host.name()] = member.collected->id;
    for (const std::string& key : member.collected->channel.keys) {
      if (const auto clash = users.add(member.host.name(), member.collected->channel.source, key)) {
        warnings.push_back(clash->sentence + ", so each one's figures may hold the other's watts.");
        if (database != nullptr) {
          add_warning(*database, campaign_of_host.at(clash->earlier_host), warnings.back());
          add_warning(*database, member.collected->id, warnings.back());
        }
      }
    }
  }
  return warnings;
}

void check_peers_are_spare(const Fleet& fleet, const HostPlans& plans) {
  std::set<std::string> peers;
  for (const Member& member : fleet.members()) {
    const Plan& plan = plans.at(member.host.name());
    const bool is_configured = plan.sources.empty() && plan.site.peers.empty();
    for (const Endpoint& peer : peers_used(
             plan.loads, is_configured ? Site{.peers = member.host.facts().service_peers} : plan.site)) {
      if (!peer.is_loopback()) {
        peers.insert(peer.host);
      }
    }
  }
  for (const std::string& peer : peers) {
    const std::vector<std::string> addresses = addresses_of(peer);
    for (const Member& member : fleet.members()) {
      if (member.fault.empty() && is_called(member, peer, addresses)) {
        throw InputError(
            "the peer {} is the host {}, and serving the others would raise its watts; run `wattbench peer` "
            "on a machine that is not measured",
            peer, member.host.name());
      }
    }
  }
}

}  // namespace wattbench
