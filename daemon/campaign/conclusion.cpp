#include "daemon/campaign/conclusion.hpp"

#include <algorithm>

#include "analysis/delay.hpp"
#include "daemon/campaign/evaluation.hpp"
#include "store/campaigns.hpp"
#include "store/phases.hpp"
#include "store/readings.hpp"
#include "store/recordings.hpp"
#include "store/results_cache.hpp"

namespace wattbench {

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
    if (campaign.has_figures()) {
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
