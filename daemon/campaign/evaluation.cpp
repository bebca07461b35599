#include "daemon/campaign/evaluation.hpp"

#include <algorithm>

#include "analysis/analysis.hpp"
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

}  // namespace

Results evaluate(Database& database, Campaign campaign, const SecondLook& look) {
  Results results;
  database.reading([&] {
    const std::vector<Phase> phases = load_phases(database, campaign.id);
    if (!look.channel.empty() || (campaign.channel.keys.empty() && !phases.empty())) {
      campaign.channel = choose_power_channel(load_channels(database, campaign.id), look.channel);
    }
    campaign.margin = look.margin.value_or(campaign.margin);
    ChannelReader reader(database, campaign.channel, look.timing);
    results = analyse(campaign, phases, [&](const Phase& phase) { return reader.around(phase); });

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
