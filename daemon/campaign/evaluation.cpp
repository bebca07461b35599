#include "daemon/campaign/evaluation.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/analysis.hpp"
#include "analysis/clamp_checks.hpp"
#include "analysis/delay.hpp"
#include "core/enum_names.hpp"
#include "core/text.hpp"
#include "store/campaigns.hpp"
#include "store/phases.hpp"
#include "store/readings.hpp"
#include "store/recordings.hpp"
#include "store/results_cache.hpp"

namespace wattbench {
namespace {

std::optional<std::string> status_warning(const Campaign& campaign) {
  if (campaign.status == CampaignStatus::done) {
    return std::nullopt;
  }
  const bool has_ended =
      campaign.status != CampaignStatus::running && campaign.status != CampaignStatus::queued;
  return fmt::format(
      "This campaign {} {}{}.{}", has_ended ? "ended as" : "is", name_of(campaign.status),
      campaign.reason.empty() ? "" : ": " + campaign.reason,
      campaign.finished_blocks
          ? fmt::format(" It has {}.",
                        count_of(static_cast<std::size_t>(*campaign.finished_blocks), "finished block"))
          : "");
}

std::vector<std::string> channel_warnings(Database& database, const Results& results,
                                          const std::vector<SourceChannels>& seen) {
  const ChannelChoice& chosen = results.campaign.channel;
  const SourceChannels& source = *std::ranges::find(seen, chosen.source, &SourceChannels::source);
  std::vector<std::string> warnings;
  const auto add = [&](const std::optional<std::string>& warning) {
    if (warning && !warning->empty() && std::ranges::count(warnings, *warning) == 0) {
      warnings.push_back(*warning);
    }
  };
  // Supplies in a sum are taken to share the load.
  const double lowest_w = std::abs(std::ranges::min(results.profile, {},
                                                    [](const ProfileRow& row) { return std::abs(row.watts); })
                                       .watts) /
                          static_cast<double>(chosen.keys.size());
  for (const std::string& key : chosen.keys) {
    add(source.find(key)->caveat);
    add(check_clamp_range(*source.find(key), lowest_w));
  }
  for (const ChannelTraits& channel : source.channels) {
    if (may_be_assumed_voltage(channel.key) && source.find(chosen.keys.front())->caveat.empty()) {
      add(check_voltage(first_values(database, results.campaign.id, chosen.source, channel.key)));
    }
  }
  return warnings;
}

std::string coverage_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  if (const std::string& covers = traits_of(seen, channel).covers; !covers.empty()) {
    return covers;
  }
  return channel.source.starts_with("file:") ? "whatever the file's meter measured"
                                             : "all that its clamp or plug feeds, at the wall";
}

Results analyse_channel(Database& database, const Campaign& campaign, std::span<const Phase> phases,
                        const GivenTiming& timing) {
  ChannelReader reader(database, campaign.channel, timing);
  return analyse(campaign, phases, [&](const Phase& phase) { return reader.around(phase); });
}

/// Each other source that has one channel to speak for it, and the campaign's own channel when another is
/// looked at.
void add_other_meters(Database& database, Results& results, std::span<const Phase> phases,
                      const std::vector<SourceChannels>& seen, const ChannelChoice& own) {
  for (const SourceChannels& source : seen) {
    const std::vector<ChannelChoice> channels =
        source.source == own.source ? std::vector{own} : default_channels(source);
    // Another node of the same receiver is another machine's meter.
    if (source.source == results.campaign.channel.source || channels.size() != 1 ||
        (is_node_url(source.source) && source.source != own.source)) {
      continue;
    }
    Campaign campaign = results.campaign;
    campaign.channel = channels.front();
    Results other = analyse_channel(database, campaign, phases, {});
    if (other.profile.empty()) {
      results.warnings.push_back(
          fmt::format("{} gave no figures to show beside these; see the gaps view.", source.source));
    } else {
      results.campaign.simulated |= other.campaign.simulated;
      results.beside.push_back({campaign.channel, coverage_of(seen, campaign.channel),
                                std::move(other.phases), std::move(other.profile)});
    }
  }
}

}  // namespace

Results evaluate(Database& database, Campaign campaign, const SecondLook& look) {
  Results results;
  database.reading([&] {
    const std::vector<Phase> phases = load_phases(database, campaign.id);
    const std::vector<SourceChannels> seen = load_channels(database, campaign.id);
    const ChannelChoice own = campaign.channel;
    if (!look.channel.empty() || (own.keys.empty() && !phases.empty())) {
      campaign.channel = choose_power_channel(seen, look.channel);
    }
    campaign.margin = look.margin.value_or(campaign.margin);
    results = analyse_channel(database, campaign, phases, look.timing);
    if (!results.profile.empty()) {
      results.covers = coverage_of(seen, campaign.channel);
      std::ranges::copy(channel_warnings(database, results, seen), std::back_inserter(results.warnings));
      add_other_meters(database, results, phases, seen, own);
    }

    std::vector<std::string> about_the_run = load_warnings(database, campaign.id);
    if (const auto warning = status_warning(campaign)) {
      about_the_run.insert(about_the_run.begin(), *warning);
    }
    if (look.margin || look.timing.window || look.timing.lag) {
      about_the_run.emplace_back(
          "These results use a margin or timing given afterwards, not the campaign's own.");
    }
    results.warnings.insert(results.warnings.begin(), about_the_run.begin(), about_the_run.end());
  });
  return results;
}

Results conclude(Database& database, Campaign campaign) {
  Results results{.campaign = campaign};
  database.transaction([&] {
    detach_recordings(database, campaign.id, BootClock::now());
    interrupt_running_phases(database, campaign.id);
    for (const auto& arrivals : load_counted_arrivals(database, campaign.id)) {
      const std::vector<FrameDelay> delays = find_delays(arrivals);
      save_delays(database, delays);
      if (std::ranges::any_of(delays, [](const FrameDelay& frame) { return frame.delay > 1s; })) {
        add_warning(database, campaign.id,
                    "Some readings arrived over a second late, and were put back in time by the meter's "
                    "count of its reports. The link from the meter may be congested.");
      }
    }
    // Marked stretches may have no channel of their own; `results --channel` then picks one.
    if (!campaign.channel.keys.empty()) {
      results = evaluate(database, campaign);
      cache_results(database, results);
    }
    save_campaign(database, results.campaign);
  });
  return results;
}

void recover(Database& database) {
  end_orphaned_recordings(database);
  if (orphaned_campaigns(database).empty()) {
    return;
  }
  database.transaction([&] {
    for (const std::int64_t id : orphaned_campaigns(database)) {
      Campaign campaign = load_campaign(database, id);
      // A marked stretch has no planned end, so the end of its recording is a proper one.
      const bool is_marks = campaign.kind == CampaignKind::record;
      end_with_recordings(database, id, is_marks ? PhaseStatus::done : PhaseStatus::interrupted);
      campaign.status = is_marks ? CampaignStatus::done : CampaignStatus::interrupted;
      campaign.reason = is_marks ? "" : "its process was killed, or the machine lost power";
      conclude(database, campaign);
    }
  });
}

}  // namespace wattbench
