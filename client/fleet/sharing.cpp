#include "client/fleet/sharing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text/text.hpp"
#include "engine/design/peers.hpp"
#include "engine/session/conclusion.hpp"
#include "firmware-bridge/scheme.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/campaigns/results_cache.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

bool is_shared(const std::string& source) { return source_info(source).is_shared; }

std::optional<Warning> clash_between(const Member& first, const Member& second, Database& database) {
  if (!first.collected || !second.collected) {
    return std::nullopt;
  }
  const ChannelChoice& channel = first.collected->channel;
  const ChannelChoice& other = second.collected->channel;
  const auto key = std::ranges::find_first_of(channel.keys, other.keys);
  // One clamp may be moved from host to host between their runs.
  if (!is_shared(channel.source) || channel.source != other.source || key == channel.keys.end() ||
      !ran_at_the_same_time(database, first.collected->id, second.collected->id)) {
    return std::nullopt;
  }
  return Warning{WarningCode::shared_channel,
                 {first.host.name(), second.host.name()},
                 {{"channel", *key}, {"source", channel.source}}};
}

bool is_called(const Member& member, const std::string& name, const std::vector<std::string>& addresses) {
  const StudyHost& facts = member.host.machine();
  const std::string& login = member.host.name();
  return name == facts.clock.host || name == login.substr(login.rfind('@') + 1) ||
         std::ranges::find_first_of(addresses, facts.addresses) != addresses.end();
}

}  // namespace

void check_channels_differ(const HostPlans& plans) {
  std::map<std::pair<std::string, std::string>, std::string> host_by_source_and_key;
  for (const auto& [host, plan] : plans) {
    if (plan.channel.empty() || plan.sources.empty() || !std::ranges::all_of(plan.sources, is_shared)) {
      continue;
    }
    for (const std::string& key : split(plan.channel, '+')) {
      const std::string source = join(plan.sources);
      if (const std::string& first = host_by_source_and_key.try_emplace({source, key}, host).first->second;
          first != host) {
        throw InputError(
            "{} and {} both read channel {} of {}, which measures one machine. Leave the channel out, so "
            "that each host finds its own, or set it under [hosts.NAME] in a plan",
            first, host, key, source);
      }
    }
  }
}

void check_channels_differ(const Fleet& fleet, HostPlans plans) {
  for (const Member& member : fleet.members()) {
    const Status& status = member.host.last_status();
    if (Plan& plan = plans.at(member.host.name()); plan.sources.empty()) {
      std::ranges::transform(status.sources, std::back_inserter(plan.sources), &SourceSummary::url);
      plan.channel = plan.channel.empty() ? status.channel : plan.channel;
    }
  }
  check_channels_differ(plans);
}

Warnings reject_shared_channels(const Fleet& fleet, Database& database) {
  Warnings warnings;
  const auto& members = fleet.members();
  for (auto second = members.begin(); second != members.end(); ++second) {
    for (auto first = members.begin(); first != second; ++first) {
      const auto clash = clash_between(*first, *second, database);
      if (!clash) {
        continue;
      }
      warnings.push_back(*clash);
      database.transaction([&] {
        for (const std::int64_t campaign : {first->collected->id, second->collected->id}) {
          add_warning(database, campaign, warnings.back());
          fail_finished_phases(database, campaign, "another host was read on the same channel");
          mark_results_stale(database, campaign);
        }
      });
    }
  }
  refresh_stale_results(database);
  return warnings;
}

void check_peers_are_spare(const Fleet& fleet, const HostPlans& plans) {
  std::set<std::string> peers;
  for (const Member& member : fleet.members()) {
    const Plan& plan = plans.at(member.host.name());
    const bool is_configured = plan.sources.empty() && plan.site.peers.empty();
    for (const Endpoint& peer :
         peers_used(plan.loads, is_configured ? Site{.peers = member.host.last_status().peers} : plan.site)) {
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
