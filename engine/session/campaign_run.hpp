#pragma once

#include <memory>
#include <optional>

#include "engine/calibration/meter_check.hpp"
#include "engine/run/stored_log.hpp"
#include "engine/session/life_cycle.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// A campaign of loads, which has the kind `run`.
class CampaignRun {
 public:
  /// Checks everything that needs no meter, and starts no load. Throws InputError.
  CampaignRun(Plan plan, const Site& site);

  /// Prepares to run the blocks that `campaign` lacks. This object must outlive the result.
  PreparedCampaign prepare(const CampaignHost& outer_host, Campaign& campaign);
  Results run(const CampaignHost& host, Campaign campaign) {
    return run_campaign(host, std::move(campaign), std::bind_front(&CampaignRun::prepare, this)).results;
  }

 private:
  [[nodiscard]] Meter prepare_meter(const CampaignHost& host, const Campaign& campaign) const;
  void settle_plan(const CampaignHost& host, const Campaign& campaign, const MeterTiming& timing);
  [[nodiscard]] double write_bytes(int blocks, Nanoseconds phase) const;
  /// The same, but throws InputError if that is over the plan's allowance.
  [[nodiscard]] double checked_write_bytes(int blocks, Nanoseconds phase) const;
  [[nodiscard]] Progress announce(const CampaignHost& host, const Campaign& campaign,
                                  const Meter& meter) const;
  void store_design(Database& database, const Campaign& campaign, bool is_resumed) const;

  Plan plan_;
  /// Why loads were left out or renamed.
  std::vector<std::string> omissions_;
  std::optional<LoadSet> loads_;
};

/// Checks the plan at once, as CampaignRun does, and returns the preparation of its campaign.
Preparation plan_run(Plan plan, const Site& site);

}  // namespace wattbench
