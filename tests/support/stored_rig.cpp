#include "tests/support/stored_rig.hpp"

#include <cmath>

#include "engine/session/conclusion.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/timings.hpp"

namespace wattbench::test {
namespace {

constexpr Nanoseconds period = 100ms;

}  // namespace

StoredRig::StoredRig(const std::filesystem::path& file, ClockName clock, Nanoseconds utc_offset)
    : database(file, Database::Access::streaming), clock_(std::move(clock)), log_(database, clock_) {
  log({0, Anchor{now, utc_offset}});
  log({0, RecordingBegan{recording_, source, now}});
  for (const char* key : {"P1", "P2"}) {
    log({0, ChannelTraits{key, "W"}});
    log({0, TimingFound{key, now, {.period = period, .window = period}}});
  }
}

Campaign StoredRig::begin() {
  Campaign campaign{.uuid = new_uuid(),
                    .host = clock_.host,
                    .simulated = true,
                    .channel = {source, {"P1", "P2"}},
                    .finished_blocks = 0};
  resume(campaign);
  return campaign;
}

void StoredRig::resume(Campaign& campaign) {
  record(1s);
  campaign.status = CampaignStatus::running;
  save_campaign(database, campaign);
  attach_recording(database, campaign.id, recording_, now);
  for (const std::string& key : campaign.channel.keys) {
    set_campaign_timing(database, campaign.id, source, key,
                        {.period = period,
                         .window = period,
                         .lag = 30ms,
                         .slack = 250ms,
                         .origin = TimingOrigin::fitted,
                         .scale = {key == "P1" ? 1.04 : 0.97, -0.5, 1e-4, 60}});
  }
}

void StoredRig::run_block(Campaign& campaign, Nanoseconds phase_length) {
  const int block = ++*campaign.finished_blocks;
  for (const auto& [condition, rise_w] : {std::pair{"idle", 0}, {"a", 20}, {"b", 30}, {"a+b", 50}}) {
    Phase phase{.block = block,
                .condition = {condition},
                .span = {now, now + phase_length},
                .status = PhaseStatus::done,
                .loads = {{.load = condition, .rate = 1, .work = 1}},
                .surroundings = {.temperature_c = 50}};
    record(phase_length, rise_w);
    save_phase(database, campaign.id, clock_, phase);
  }
  record(500ms);
  save_campaign(database, campaign);
}

void StoredRig::end(Campaign& campaign, CampaignStatus status) {
  campaign.status = status;
  detach_recordings(database, campaign.id, now);
  conclude(database, campaign);
}

Campaign StoredRig::run_whole(Nanoseconds phase_length) {
  Campaign campaign = begin();
  run_block(campaign, phase_length);
  run_block(campaign, phase_length);
  end(campaign);
  return campaign;
}

void StoredRig::record(Nanoseconds length, double rise_w) {
  std::vector<RecordingEvent> frames;
  for (const Instant start = now; now < start + length;) {
    now += period;
    const double watts = 40 +
                         rise_w * (1 - 0.3 * std::exp(-20 * to_seconds(now - start) / to_seconds(length))) +
                         static_cast<double>(++counter_ * 7919 % 11) / 10;
    // Reports 30 to 34 of each 50 are held up, and come together with the 35th.
    const std::int64_t held = counter_ % 50 >= 30 ? std::max<std::int64_t>(0, 35 - counter_ % 50) : 0;
    frames.push_back({0, Frame{now + held * period, {{"P1", watts}, {"P2", watts / 2}}, counter_, true}});
  }
  log_.write(frames);
}

}  // namespace wattbench::test
