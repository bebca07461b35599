#include "engine/session/marks.hpp"

#include <algorithm>
#include <thread>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/stored_calibration.hpp"
#include "engine/session/conclusion.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/recordings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

std::optional<Campaign> open_marks(Database& database) {
  const auto running = load_campaigns(database, CampaignStatus::running);
  const auto found = std::ranges::find(running, CampaignKind::record, &Campaign::kind);
  return found == running.end() ? std::nullopt : std::optional(*found);
}

Campaign new_marks(Database& database, Instant now) {
  const std::vector<LiveRecording> recordings = live_recordings(database);
  if (recordings.empty()) {
    throw InputError("nothing is being recorded into {}; start `wattbench record` first",
                     database.file().string());
  }
  Campaign campaign = new_campaign(CampaignKind::record);
  save_campaign(database, campaign);
  for (const LiveRecording& recording : recordings) {
    campaign.simulated |= recording.simulated;
    attach_recording(database, campaign.id, recording.uuid, now);
  }
  return campaign;
}

/// A mark without a channel is accepted, because `results --channel` can pick one later.
void choose_channel(Database& database, Campaign& campaign, const std::string& wanted,
                    const std::string& usual) {
  try {
    if (!wanted.empty() || campaign.channel.keys.empty()) {
      const std::vector<SourceChannels> seen = load_channels(database, campaign.id);
      const std::string& name = wanted.empty() ? usual : wanted;
      const auto calibrated = name.empty() ? calibrated_channel(database, seen) : std::nullopt;
      campaign.channel = calibrated ? *calibrated : choose_power_channel(seen, name);
    }
  } catch (const InputError&) {
    if (!wanted.empty()) {
      throw;
    }
  }
}

/// Returns the number of stretches so far.
std::size_t end_stretch(Database& database, const Campaign& campaign, Instant now) {
  apply_stored_calibrations(database, campaign.id);
  std::vector<Phase> phases = load_phases(database, campaign.id);
  if (!phases.empty() && phases.back().status == PhaseStatus::running) {
    phases.back().span.end = now;
    phases.back().status = PhaseStatus::done;
    save_phase(database, campaign.id, this_clock(), phases.back());
  }
  return phases.size();
}

}  // namespace

Campaign begin_mark(Database& database, const std::string& label, const std::string& channel,
                    const std::string& usual_channel) {
  const Instant now = BootClock::now();
  if (trim(label).empty()) {
    throw InputError(
        "a mark needs a label, as in `wattbench mark compiling`; `wattbench mark --end` ends the last");
  }
  Campaign campaign;
  database.transaction([&] {
    const auto open = open_marks(database);
    campaign = open ? *open : new_marks(database, now);
    choose_channel(database, campaign, channel, usual_channel);
    save_campaign(database, campaign);
    if (end_stretch(database, campaign, now) >= limits::phases_per_campaign) {
      throw InputError(
          "this is past the limit of 100,000 phases for a campaign; end it with `wattbench mark --end`");
    }
    Phase phase{.condition = {composed(trim(label))}, .span = {now, now}};
    save_phase(database, campaign.id, this_clock(), phase);
  });
  return campaign;
}

Campaign end_marks(Database& database) {
  const Instant now = BootClock::now();
  std::optional<Campaign> campaign;
  Instant all_arrived;
  // The campaign is closed at once, so that a mark made during the wait begins a new campaign.
  database.transaction([&] {
    campaign = open_marks(database);
    if (!campaign) {
      throw InputError("no mark is open; begin one with `wattbench mark LABEL`");
    }
    end_stretch(database, *campaign, now);
    all_arrived = now + longest_lag(database, campaign->id);
    detach_recordings(database, campaign->id, all_arrived);
    campaign->status = CampaignStatus::done;
    save_campaign(database, *campaign);
  });
  // The recorder may be another process, which commits within a second.
  std::this_thread::sleep_for(all_arrived + 1200ms - BootClock::now());
  return conclude(database, *campaign).campaign;
}

}  // namespace wattbench
