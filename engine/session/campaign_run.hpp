#pragma once

#include <optional>

#include "engine/calibration/meter_check.hpp"
#include "engine/run/stored_log.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// One campaign, from its plan to its results.
class CampaignRun {
 public:
  /// Checks everything that needs no meter, and starts no load. Throws InputError.
  CampaignRun(Plan plan, const Site& site);

  /// Runs the blocks that `campaign` lacks, storing it first if it is new. What goes wrong before that is
  /// thrown; afterwards it ends the campaign, and shows in the status of the results. The caller holds the
  /// CampaignLock.
  Results run(const CampaignHost& host, Campaign campaign);

 private:
  Results run_guarded(const CampaignHost& host, Campaign campaign);
  [[nodiscard]] Meter prepare_meter(const CampaignHost& host, const Campaign& campaign) const;
  void settle_plan(const CampaignHost& host, const Campaign& campaign, const MeterTiming& timing);
  [[nodiscard]] double write_bytes(int blocks, Nanoseconds phase) const;
  /// The same, but throws InputError if that is over the plan's allowance.
  [[nodiscard]] double checked_write_bytes(int blocks, Nanoseconds phase) const;
  [[nodiscard]] Progress announce(const CampaignHost& host, const Campaign& campaign,
                                  const Meter& meter) const;
  void open(const CampaignHost& host, Campaign& campaign, const Meter& meter, Instant from) const;

  Plan plan_;
  /// Why loads were left out or renamed.
  std::vector<std::string> omissions_;
  std::optional<LoadSet> loads_;
};

}  // namespace wattbench
