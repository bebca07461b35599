#pragma once

#include <exception>
#include <functional>
#include <string>

#include "engine/calibration/meter_choice.hpp"
#include "engine/run/host.hpp"

// Every campaign that runs something goes through the same steps, whatever its kind and whichever process
// hosts it. It is prepared, stored as running, run, and concluded with its status and its results.
namespace wattbench {

struct CampaignEnd {
  CampaignStatus status = CampaignStatus::done;
  /// Why the campaign ended early.
  std::string reason;
};

/// How a campaign ends when its work throws `error`.
CampaignEnd end_after(const std::exception& error, const std::string& stop_reason = "");

/// What a kind of campaign supplies to the life cycle.
struct PreparedCampaign {
  /// The meter to measure with. It has no channel if the campaign only measures times.
  Meter meter;
  /// Stores the design. It is called inside the transaction that stores the campaign as running.
  std::function<void()> store_design = [] {};
  /// Runs the phases. An exception ends the campaign early, and its finished phases are kept.
  std::function<CampaignEnd()> run = [] { return CampaignEnd{}; };
  /// Returns warnings to store when the campaign ends, however it ends.
  std::function<Warnings()> final_warnings = [] { return Warnings{}; };
};

/// Finds the meter, settles the design and describes it in the campaign, but stores nothing. Both arguments
/// outlive the result, so the result's functions may refer to them.
using Preparation = std::function<PreparedCampaign(const CampaignHost& host, Campaign& campaign)>;

struct CampaignOutcome {
  Results results;
  /// The preparation refused the user's input, and the campaign's `reason` says why.
  bool was_bad_input = false;
};

/// Takes a new, resumed or queued campaign through its life cycle.
///
/// A queued campaign first waits for the CampaignLock. For any other campaign the caller must hold the lock,
/// because opening the meters and checking the loads would already disturb another campaign.
///
/// If the preparation fails while the database does not yet show the campaign as queued or running, the
/// error is thrown and the database stays as it was. Any other error ends the campaign and shows in its
/// status. This function also throws Failure if the end of the campaign cannot be stored.
CampaignOutcome run_campaign(const CampaignHost& host, Campaign campaign, const Preparation& prepare);

}  // namespace wattbench
