#include "engine/session/conclusion.hpp"

#include <algorithm>
#include <vector>

#include "analysis/phases/alignment.hpp"
#include "base/text/error.hpp"
#include "engine/calibration/stored_calibration.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/campaigns/results_cache.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/recordings.hpp"
#include "store/transfer/snapshot.hpp"

namespace wattbench {
namespace {

void put_late_frames_back(Database& database, std::int64_t campaign) {
  for (const auto& arrivals : load_counted_arrivals(database, campaign)) {
    const std::vector<FrameDelay> delays = find_delays(arrivals);
    if (delays.empty()) {
      continue;
    }
    database.prepare_to_change({"frames", "campaign_warnings"});
    database.transaction([&] {
      save_delays(database, delays);
      if (std::ranges::any_of(delays, [](const FrameDelay& frame) { return frame.delay > 1s; })) {
        add_warning(database, campaign, {WarningCode::readings_late});
      }
    });
  }
}

/// A campaign that the analysis refuses must not stop the work on others. It keeps no cached results, and
/// `wattbench results` gives the reason.
Results results_if_any(Database& database, const Campaign& campaign) {
  try {
    return campaign.has_figures() ? evaluate(database, campaign) : Results{.campaign = campaign};
  } catch (const Failure&) {
    return {.campaign = campaign};
  }
}

}  // namespace

Results conclude(Database& database, Campaign campaign) {
  const Instant end = BootClock::now();
  interrupt_running_phases(database, campaign.id);
  put_late_frames_back(database, campaign.id);
  Results results = campaign.has_figures() ? evaluate(database, campaign) : Results{.campaign = campaign};
  // Until now the campaign is attached to its recordings, so no other process takes it for an orphan.
  database.transaction([&] {
    detach_recordings(database, campaign.id, end);
    cache_results(database, results);
    save_campaign(database, results.campaign);
  });
  return results;
}

void conclude_killed(Database& database, Campaign campaign) {
  // A marked stretch has no planned end, so the end of its recording is a proper one.
  const bool is_marks = campaign.kind == CampaignKind::record;
  campaign.status = is_marks ? CampaignStatus::done : CampaignStatus::interrupted;
  campaign.reason = is_marks ? "" : "its process was killed, or the machine lost power";
  database.prepare_to_change({"campaign_records", "campaign_recordings", "phase_records", "cached_analyses"});
  if (is_marks) {
    database.prepare_to_change({"timings"});
  }
  put_late_frames_back(database, campaign.id);
  bool has_ended_here = false;
  database.transaction([&] {
    // Another process may have concluded it since it was loaded.
    has_ended_here = !has_ended(load_campaign(database, campaign.id).status);
    if (has_ended_here) {
      if (is_marks) {
        apply_stored_calibrations(database, campaign.id);
      }
      end_with_recordings(database, campaign.id, is_marks ? PhaseStatus::done : PhaseStatus::interrupted);
      mark_results_stale(database, campaign.id);
      save_campaign(database, campaign);
    }
  });
  if (has_ended_here && !database.is_read_only()) {
    Results results = results_if_any(database, campaign);
    database.transaction([&] {
      cache_results(database, results);
      save_campaign(database, results.campaign);
    });
  }
}

void conclude_orphans(Database& database) {
  end_orphaned_recordings(database);
  for (const std::int64_t id : orphaned_campaigns(database)) {
    conclude_killed(database, load_campaign(database, id));
  }
}

std::size_t refresh_stale_results(Database& database, std::size_t limit) {
  std::vector<Campaign> stale = campaigns_with_stale_results(database);
  stale.resize(std::min(stale.size(), limit));
  for (const Campaign& campaign : stale) {
    const Results results = results_if_any(database, campaign);
    database.transaction([&] { cache_results(database, results); });
  }
  return stale.size();
}

void write_derived_tables(Database& database, const std::vector<std::int64_t>& ids,
                          const std::filesystem::path& file) {
  std::vector<Results> fresh;
  write_snapshot_without_readings(database, ids, file, [&] {
    const std::vector<Campaign> stale = campaigns_with_stale_results(database);
    for (const Campaign& campaign : load_campaigns(database)) {
      if ((ids.empty() || std::ranges::count(ids, campaign.id) > 0) &&
          (campaign.status == CampaignStatus::running ||
           std::ranges::count(stale, campaign.id, &Campaign::id) > 0)) {
        fresh.push_back(results_if_any(database, campaign));
      }
    }
  });
  Database copy(file, Database::Access::scratch);
  copy.transaction([&] {
    for (const Results& results : fresh) {
      cache_results(copy, results);
    }
  });
}

void recover(Database& database) {
  conclude_orphans(database);
  if (!database.is_read_only()) {
    refresh_stale_results(database);
  }
}

}  // namespace wattbench
