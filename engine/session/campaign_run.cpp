#include "engine/session/campaign_run.hpp"

#include <algorithm>
#include <random>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "engine/design/budget.hpp"
#include "engine/design/peers.hpp"
#include "engine/design/standard_plans.hpp"
#include "engine/run/live_bench.hpp"
#include "machine/description.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

int blocks_left(const Plan& plan, const Campaign& campaign) {
  return plan.last_block() - campaign.finished_blocks.value_or(0);
}

/// A reference taken since would put the old and new blocks on different scales.
void keep_scale_of(const Campaign& campaign, Database& database, Meter& meter) {
  for (auto& [key, timing] : meter.timings) {
    if (const auto earlier = campaign_timing(database, campaign.id, meter.channel.source, key)) {
      timing.scale = earlier->scale;
      timing.scale_verified = earlier->scale_verified;
    }
  }
  meter.timing = meter.timings.at(meter.channel.keys.front());
}

/// Refuses to resume a campaign on another meter. One URL can lead to another board, whose readings would not
/// compare with the earlier blocks'.
void require_same_meter(const Campaign& campaign, Database& database,
                        const std::vector<SourceChannels>& now) {
  for (const SourceChannels& source : load_channels(database, campaign.id)) {
    const ChannelTraits* before =
        source.source == campaign.channel.source ? source.find(campaign.channel.keys.front()) : nullptr;
    if (const std::string& identity = traits_of(now, campaign.channel).identity;
        before != nullptr && !before->identity.empty() && before->identity != identity) {
      throw InputError(
          "campaign {} was measured on {}, and {} now leads to another meter, {}; connect the first again",
          campaign.id, before->identity, source.source, identity);
    }
  }
}

}  // namespace

CampaignRun::CampaignRun(Plan plan, const Site& site) : plan_(std::move(plan)) {
  if (plan_.loads.empty()) {
    auto [loads, omissions] = default_loads(site);
    plan_.loads = std::move(loads);
    omissions_ = std::move(omissions);
    if (plan_.loads.empty()) {
      throw InputError("this machine can run no load. {}", join(omissions_, " "));
    }
  }
  std::ranges::move(rename_loopback_loads(plan_, site), std::back_inserter(omissions_));
  if (!plan_.name.empty() && !is_laid_out(plan_)) {
    lay_out_named_plan(plan_, std::vector(plan_.loads));
  }
  // With no verdict to wait for, this many give fair intervals.
  if (constexpr int profile_blocks = 6;
      plan_.loads.size() < 2 || (plan_.combinations && plan_.combinations->empty())) {
    plan_.most_blocks = std::min(plan_.most_blocks, profile_blocks);
    plan_.blocks = plan_.budget ? plan_.blocks : plan_.last_block();
  }
  check_design(plan_);
  check_peers(plan_, site);
  loads_.emplace(loads_needed(plan_), site, plan_.load_origins);
  // A plan that is too long or writes too much for any meter is refused before one is even opened.
  blocks_within_budget(plan_, {});
  // Added blocks have an allowance of their own, which is checked once their number is known.
  const int blocks = plan_.is_extended ? 1 : plan_.blocks.value_or(StoppingRule::first_look_block);
  static_cast<void>(checked_write_bytes(blocks, plan_.phase.value_or(0s)));
}

Preparation plan_run(Plan plan, const Site& site) {
  return [run = std::make_shared<CampaignRun>(std::move(plan), site)](const CampaignHost& host,
                                                                      Campaign& campaign) {
    PreparedCampaign prepared = run->prepare(host, campaign);
    // The prepared campaign shares the ownership, since it may outlive this function object.
    prepared.run = [run, work = std::move(prepared.run)] { return work(); };
    return prepared;
  };
}

Meter CampaignRun::prepare_meter(const CampaignHost& host, const Campaign& campaign) const {
  const std::vector<SourceStatus> sources = await_sources(host, plan_.channel);
  Plan plan = plan_;
  // The sources may have been renumbered since the plan named the channel.
  if (!campaign.channel.keys.empty()) {
    plan.channel = full_name(channels_of(sources), campaign.channel);
  }
  std::optional<Meter> meter = find_meter(host.database, sources, plan);
  if (meter) {
    check_phase_length(plan, meter->timing);
    blocks_within_budget(plan, meter->timing);
    if (meter->channel.reach.is_tied_to_a_card() && std::ranges::any_of(plan.loads, uses_gpu)) {
      gpu_measured_by(meter->channel, plan.loads);
    }
    if (!campaign.channel.keys.empty() &&
        (campaign.channel != meter->channel || campaign.simulated != meter->simulated)) {
      throw InputError("campaign {} was measured on {}channel {} of {}, and can go on only there",
                       campaign.id, campaign.simulated ? "simulated " : "", campaign.channel.name(),
                       campaign.channel.source);
    }
    if (!campaign.channel.keys.empty()) {
      require_same_meter(campaign, host.database, channels_of(sources));
    }
  }
  if (meter) {
    // Before any load: a GPU stays awake after one. A dead channel also has better advice than one that does
    // not respond.
    LiveBench bench(host.recorder, meter->channel, host.stop);
    meter->resting_w = listen_at_rest(host, bench, *meter);
  }
  if (!meter || meter->lacks_timing || !still_responds(host, *meter)) {
    const std::optional<Meter> before = std::exchange(meter, calibrate_meter(host, sources, plan));
    LiveBench bench(host.recorder, meter->channel, host.stop);
    meter->resting_w =
        before && before->channel == meter->channel ? before->resting_w : listen_at_rest(host, bench, *meter);
    check_phase_length(plan, meter->timing);
    host.notice(fmt::format("Channel {} follows this machine, with a window of {} and a lag of {}.",
                            meter->channel.name(), format_duration(meter->timing.window),
                            format_duration(meter->timing.lag)));
  }
  keep_scale_of(campaign, host.database, *meter);
  return *meter;
}

PreparedCampaign CampaignRun::prepare(const CampaignHost& outer_host, Campaign& campaign) {
  // While a load waits for its peer, the latest progress is shown again with a note.
  const auto latest = std::make_shared<Progress>();
  CampaignHost host = outer_host;
  host.progress = [latest, &outer_host](const Progress& progress) {
    outer_host.progress(*latest = progress);
  };
  loads_->set_waiting(host.stop, [latest, &outer_host](bool is_waiting) {
    Progress progress = *latest;
    progress.condition += is_waiting ? " (waiting for the peer)" : "";
    outer_host.progress(progress);
  });

  // Other programs' use of the CPU is measured before calibration heats the machine and wakes its GPU.
  MachineProbe at_rest;
  at_rest.begin();
  sleep_for(500ms, host.stop);
  const double resting_cores = *at_rest.since_begin().other_cores;
  const Meter meter = prepare_meter(host, campaign);
  const auto bench = std::make_shared<LiveBench>(host.recorder, meter.channel, host.stop,
                                                 cards_behind(meter.channel, plan_.loads));
  plan_.phase = plan_.phase.value_or(default_phase(meter.timing));
  settle_plan(host, campaign, meter.timing);
  const Progress progress = announce(host, campaign, meter);
  const bool is_resumed = !campaign.channel.keys.empty();
  if (!is_resumed) {
    campaign.machine = describe_machine(loads_->tool_versions(), std::ranges::any_of(plan_.loads, uses_gpu));
    campaign.finished_blocks = 0;
  }
  describe_campaign(plan_, campaign);

  const auto run = [=, this, &campaign] {
    StoredLog log(host, campaign, progress);
    if (constexpr double busy_cores = 0.5; resting_cores > busy_cores) {
      log.warn({WarningCode::busy_machine, {}, {{"core_share", resting_cores}}});
    }
    Planner planner(conditions_of(plan_), *plan_.seed, *campaign.finished_blocks + 1,
                    stopping_rule_of(plan_));
    run_blocks(
        planner,
        {*plan_.phase, meter.timing, meter.resting_w, host.patience, resting_cores, plan_.repeat_disturbed},
        *bench, *loads_, log);
    try {
      // A frame that was held up behind the last load is known to be late only from the ones after it.
      bench->await_reading(bench->now(), bench->now() + silence_limit(meter.timing.period));
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): every block has run, so the campaign is done
    }
    return CampaignEnd{};
  };
  return {.meter = meter,
          .store_design = [this, &outer_host, &campaign,
                           is_resumed] { store_design(outer_host.database, campaign, is_resumed); },
          .run = run,
          // A peer's limit may have shown only in a phase.
          .final_warnings = [this] { return loads_->caveats(); }};
}

void CampaignRun::settle_plan(const CampaignHost& host, const Campaign& campaign, const MeterTiming& timing) {
  std::ranges::for_each(omissions_, host.notice);
  const double known_bytes =
      checked_write_bytes(plan_.blocks ? blocks_left(plan_, campaign) : 1, *plan_.phase);
  const bool wears =
      std::ranges::any_of(plan_.loads, [this](const std::string& load) { return loads_->writes(load); });
  if (known_bytes > 0) {
    host.notice(fmt::format("Writing {} of scratch files{}.", format_bytes(loads_->setup_bytes()),
                            wears ? ", and up to 2 s of trial writes for each load that writes" : ""));
  }
  host.notice("Trying each load briefly, to find its level.");
  loads_->size(
      campaign.id != 0 ? load_load_sizes(host.database, campaign.id) : std::map<std::string, LoadSize>{},
      host.stop);

  if (!plan_.combinations) {
    plan_.combinations = pairs_of(plan_.loads);
    if (plan_.loads.size() > 2 && loads_->fit_together(plan_.loads)) {
      plan_.combinations->push_back(join(plan_.loads, "+"));
    } else if (plan_.loads.size() > 2) {
      host.notice("All the loads together would saturate this machine, so only pairs are run.");
    }
    check_design(plan_);
  }
  // The looks are shared out before the first, so a resumed campaign keeps its number.
  if (!plan_.blocks && campaign.channel.keys.empty()) {
    plan_.most_blocks = blocks_within_budget(plan_, timing);
    while (plan_.most_blocks > StoppingRule::first_look_block &&
           write_bytes(plan_.most_blocks, *plan_.phase) > plan_.max_write_bytes) {
      --plan_.most_blocks;
    }
  }
  plan_.seed = plan_.seed.value_or(std::random_device()());
}

double CampaignRun::write_bytes(int blocks, Nanoseconds phase) const {
  double bytes_per_s = 0;
  for (const std::string& condition : conditions_of(plan_)) {
    for (const std::string& load : loads_of(condition)) {
      bytes_per_s += loads_->write_rate(load);
    }
  }
  return loads_->setup_bytes() + bytes_per_s * blocks * to_seconds(phase + phase_overhead);
}

double CampaignRun::checked_write_bytes(int blocks, Nanoseconds phase) const {
  const double bytes = write_bytes(blocks, phase);
  if (bytes > plan_.max_write_bytes) {
    throw InputError(
        "this campaign would write {}, which wears a drive, and the allowance is {}; lower the rate, phase "
        "or blocks, or raise --max-write",
        format_bytes(bytes), format_bytes(plan_.max_write_bytes));
  }
  return bytes;
}

Progress CampaignRun::announce(const CampaignHost& host, const Campaign& campaign, const Meter& meter) const {
  const int blocks = blocks_left(plan_, campaign);
  const std::size_t conditions = conditions_of(plan_).size();
  const double bytes = checked_write_bytes(blocks, *plan_.phase);
  const Nanoseconds expected = blocks * expected_block_time(plan_, meter.timing);
  host.notice(fmt::format("Expected duration: {} {}, for {} of {} conditions in phases of {}.{}",
                          plan_.blocks ? "about" : "at most", format_duration(expected),
                          count_of(static_cast<std::size_t>(blocks), "block"), conditions,
                          format_duration(*plan_.phase),
                          plan_.blocks || plan_.most_blocks <= StoppingRule::first_look_block
                              ? ""
                              : " From the fifth block on, it stops once every verdict is decided."));
  if (!plan_.site.peers.empty()) {
    host.notice("Any wait for a peer that is serving another host comes on top.");
  }
  if (bytes > loads_->setup_bytes()) {
    host.notice(fmt::format("It will write about {}, of the {} allowed.", format_bytes(bytes),
                            format_bytes(plan_.max_write_bytes)));
  }
  for (const std::string& load : plan_.loads) {
    host.notice(fmt::format("  {}: {}", load, loads_->describe(load)));
  }
  std::ranges::for_each(loads_->caveats(), host.notice);
  for (const std::string& combination : *plan_.combinations) {
    if (!loads_->fit_together(loads_of(combination))) {
      host.notice(
          fmt::format("{} may saturate this machine, and then do less work than apart.", combination));
    }
  }
  return {.blocks = plan_.last_block(),
          .phases_done = conditions * static_cast<std::size_t>(plan_.last_block() - blocks),
          .phases = conditions * static_cast<std::size_t>(plan_.last_block()),
          .time_left = expected};
}

void CampaignRun::store_design(Database& database, const Campaign& campaign, bool is_resumed) const {
  save_load_sizes(database, campaign.id, loads_->sizes());
  for (const auto& warnings : {loads_->caveats(), omissions_}) {
    for (const std::string& warning : warnings) {
      add_warning(database, campaign.id, warning);
    }
  }
  if (plan_.is_extended) {
    add_warning(database, campaign.id, Warning{WarningCode::blocks_added});
  }
  if (const int block = *campaign.finished_blocks + 1;
      is_resumed && set_aside_block(database, campaign.id, block)) {
    add_warning(database, campaign.id,
                Warning{WarningCode::block_repeated,
                        {},
                        {{"block", block}, {"resumed", format_utc(std::chrono::system_clock::now())}}});
  }
}

}  // namespace wattbench
