#include "engine/session/life_cycle.hpp"

#include <optional>
#include <utility>

#include "base/os/wait.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/session/conclusion.hpp"
#include "machine/campaign_lock.hpp"
#include "machine/unattended.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/recordings.hpp"

namespace wattbench {
namespace {

/// This polls, because another process gives no event when it releases the lock.
CampaignLock await_lock(const CampaignHost& host) {
  for (bool has_said = false;; sleep_for(2s, host.stop)) {
    if (auto lock = CampaignLock::try_take()) {
      return std::move(*lock);
    }
    if (!std::exchange(has_said, true)) {
      host.notice("Waiting for a campaign that is running outside the service.");
    }
  }
}

}  // namespace

CampaignEnd end_after(const std::exception& error, const std::string& stop_reason) {
  return dynamic_cast<const Stopped*>(&error) != nullptr ? CampaignEnd{CampaignStatus::stopped, stop_reason}
                                                         : CampaignEnd{CampaignStatus::failed, error.what()};
}

CampaignOutcome run_campaign(const CampaignHost& host, Campaign campaign, const Preparation& prepare) {
  const FileDescriptor announcement = announce_campaign(host.database, campaign.uuid);
  // The state that is concluded is the last one stored, since a step that throws may leave `campaign` half
  // changed.
  Campaign stored = campaign;
  std::optional<CampaignLock> lock;
  std::optional<Unattended> unattended;
  const auto hazard = [&] { return unattended ? unattended->hazard() : std::nullopt; };
  CampaignHost guarded = host;
  guarded.stop_reason = [&] { return hazard().value_or(host.stop_reason()); };
  guarded.on_stored = [&](const Campaign& latest) { host.on_stored(stored = latest); };
  PreparedCampaign prepared;
  CampaignOutcome outcome;
  CampaignEnd end;
  bool has_begun = false;
  try {
    if (campaign.status == CampaignStatus::queued) {
      lock = await_lock(host);
      campaign.status = CampaignStatus::running;
      host.store([&] { save_campaign(host.database, campaign); });
      guarded.on_stored(campaign);
    }
    guarded.stop = unattended.emplace(host.stop, host.notice).stop();
    const Recorder::Subscription detail = host.recorder.sample_in_detail();
    const Instant from = BootClock::now();
    prepared = prepare(guarded, campaign);
    begin_campaign(guarded, campaign, prepared.meter, from, prepared.store_design);
    has_begun = true;
    end = prepared.run();
  } catch (const std::exception& error) {
    if (stored.id == 0 || has_ended(stored.status)) {
      if (const auto reason = hazard()) {
        throw Failure("the loads were stopped, because {}", *reason);
      }
      throw;
    }
    end = end_after(error, guarded.stop_reason());
    outcome.was_bad_input = !has_begun && dynamic_cast<const InputError*>(&error) != nullptr;
  }
  stored.status = end.status;
  stored.reason = end.reason;
  // This is not one transaction, because the analysis would then lock the recorder out of the database.
  host.retry([&] {
    for (const Warning& warning : has_begun ? prepared.final_warnings() : Warnings{}) {
      add_warning(host.database, stored.id, warning);
    }
    outcome.results = conclude(host.database, stored);
  });
  return outcome;
}

}  // namespace wattbench
