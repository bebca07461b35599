#pragma once

#include <memory>
#include <optional>

#include "engine/calibration/meter_check.hpp"
#include "engine/design/designer.hpp"
#include "engine/design/plan.hpp"
#include "engine/run/stored_log.hpp"
#include "engine/session/life_cycle.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// A campaign of loads, which has the kind `run`.
class CampaignRun {
 public:
  /// Checks everything that needs no meter, and starts no load. Throws InputError.
  CampaignRun(Plan plan, const Site& site, const std::function<DriverFactory>& make = make_driver)
      : designer_(std::move(plan), site, make) {}

  /// Prepares to run the blocks that `campaign` lacks. This object must outlive the result.
  PreparedCampaign prepare(const CampaignHost& outer_host, Campaign& campaign);

  // `prepare` takes these two steps with a real meter and a database. A simulation supplies its own.

  /// Makes the choices that the plan left open, and writes them into the campaign. `sizes` are the levels at
  /// which a resumed campaign's loads have run.
  void settle_design(Campaign& campaign, const MeterTiming& timing, std::map<std::string, LoadSize> sizes,
                     const Notice& notice, const std::stop_token& stop);
  /// Runs the blocks that the campaign lacks.
  void measure(const Campaign& campaign, const Meter& meter, Nanoseconds meter_timeout, double resting_cores,
               Bench& bench, PhaseLog& log);

 private:
  [[nodiscard]] Meter prepare_meter(const CampaignHost& host, const Campaign& campaign) const;
  void store_design(Database& database, const Campaign& campaign, bool is_resumed);

  Designer designer_;
  Design design_;
};

/// Checks the plan at once, as CampaignRun does, and returns the preparation of its campaign.
Preparation plan_run(Plan plan, const Site& site);

/// Lengthens a finished campaign's plan by `more_blocks`, or by as many as should settle its verdicts.
void extend_campaign(Campaign& campaign, const Results& results, std::optional<int> more_blocks);

/// Returns the campaign to resume, extended if it was finished. With no id, that is the latest run that was
/// cut short, or else the latest run. Throws InputError.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks);

}  // namespace wattbench
