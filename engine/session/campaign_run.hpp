#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "engine/calibration/meter_check.hpp"
#include "engine/design/designer.hpp"
#include "engine/design/plan.hpp"
#include "engine/run/stored_log.hpp"
#include "engine/session/life_cycle.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// What is stored about a campaign of loads once its loads have been tried.
struct SettledRun {
  Plan plan;
  std::map<std::string, LoadSize> sizes;
  std::map<std::string, std::string> tool_versions;
  /// Where the campaign stands before its first phase.
  Progress progress;
};

/// What a campaign of loads needs in order to go on. It is empty for a new campaign.
struct RunSoFar {
  Campaign campaign;
  std::map<std::string, LoadSize> sizes;
};

/// A campaign of loads, which has the kind `run`.
class CampaignRun {
 public:
  /// Checks everything that needs no meter, and starts no load. Throws InputError.
  CampaignRun(Plan plan, const Site& site, const std::function<DriverFactory>& make = make_driver)
      : designer_(std::move(plan), site, make) {}

  /// Prepares to run the blocks that `campaign` lacks. This object must outlive the result.
  PreparedCampaign prepare(const CampaignHost& outer_host, Campaign& campaign);

  /// Tries the loads and runs the blocks that a campaign lacks, when its meter and database belong to another
  /// process. That process has called `prepare_run_meter`, and is given the design through `store`.
  void run_on_lease(RunSoFar so_far, const Meter& meter, Nanoseconds meter_timeout, Bench& bench,
                    PhaseLog& log, const std::function<void(const SettledRun&)>& store, const Notice& notice,
                    const std::stop_token& stop);

  // `prepare` takes these two steps with a real meter and a database. A simulation supplies its own.

  /// Makes the choices that the plan left open, and writes them into the campaign. `sizes` are the levels at
  /// which a resumed campaign's loads have run.
  void settle_design(Campaign& campaign, const MeterTiming& timing, std::map<std::string, LoadSize> sizes,
                     const Notice& notice, const std::stop_token& stop);
  /// Takes over what the phases of a resumed campaign have shown about the machine.
  void recall(const Campaign& campaign, std::span<const Phase> phases);
  /// Runs the blocks that the campaign lacks.
  void measure(const Campaign& campaign, const Meter& meter, Nanoseconds meter_timeout, double resting_cores,
               Bench& bench, PhaseLog& log);

 private:
  [[nodiscard]] Progress first_progress(const Campaign& campaign) const;
  Warnings design_warnings();
  Warnings final_warnings();
  void store_design(Database& database, const Campaign& campaign, bool is_resumed);

  Designer designer_;
  Design design_;
  std::optional<Nanoseconds> lead_in_;
  /// A short phase lasts at least this long, so that the other meters also have a reading in it.
  Nanoseconds least_phase_{};
  std::optional<std::string_view> limit_reached_;
};

/// Finds the meter for a campaign of loads, calibrates it if it needs that, and measures the idle power. It
/// runs none of the plan's loads.
Meter prepare_run_meter(const CampaignHost& host, const Campaign& campaign, Plan plan);

/// The description of this machine that a campaign of these loads stores.
std::string describe_run_machine(const Plan& plan, const std::map<std::string, std::string>& tool_versions);

/// Writes a plan that has been resolved into its campaign, with the way in which it is to be analysed.
void describe_run(const Plan& plan, bool is_resumed, Campaign& campaign);

/// Checks the plan at once, as CampaignRun does, and returns the preparation of its campaign.
Preparation plan_run(Plan plan, const Site& site);

/// Notes that a campaign goes on, and sets aside the phases of its unfinished block.
void store_resumption(Database& database, const Campaign& campaign);

/// Lengthens a finished campaign's plan by `more_blocks`, or by as many as should settle its verdicts.
void extend_campaign(Campaign& campaign, const Results& results, std::optional<int> more_blocks);

/// Returns the campaign to resume, extended if it was finished. With no id, that is the latest run that was
/// cut short, or else the latest run. Throws InputError.
Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks);

}  // namespace wattbench
