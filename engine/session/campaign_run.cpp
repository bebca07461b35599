#include "engine/session/campaign_run.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "analysis/phases/alignment.hpp"
#include "base/os/identity.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "engine/design/adaptive_blocks.hpp"
#include "engine/design/phase_length.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "engine/run/heard_bench.hpp"
#include "engine/run/load_activity.hpp"
#include "engine/run/short_phases.hpp"
#include "machine/description.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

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
    if (const std::string& identity = traits_of(now, campaign.channel).info.identity;
        before != nullptr && !before->info.identity.empty() && before->info.identity != identity) {
      throw InputError(
          "campaign {} was measured on {}, and {} now leads to another meter, {}; connect the first again",
          campaign.id, before->info.identity, source.source, identity);
    }
  }
}

constexpr int most_added_by_default = 30;

/// The most that a block can write to drives. `longest_run` gives the longest that the loads of a phase can
/// run.
double most_bytes_of(const Block& block, const LoadSet& loads, Nanoseconds phase,
                     const std::function<Nanoseconds(Nanoseconds)>& longest_run) {
  const auto bytes_of = [&](const Condition& condition, Nanoseconds length) {
    double bytes_per_s = 0;
    for (const LoadSpec& load : condition.loads) {
      bytes_per_s += loads.write_rate(load.name);
    }
    return bytes_per_s * to_seconds(longest_run(length));
  };
  double bytes = block.hold ? bytes_of(block.hold->condition, block.hold->length) : 0;
  for (const Condition& condition : block.conditions) {
    bytes += bytes_of(condition, phase);
  }
  return bytes;
}

/// The shortest phase that holds a reading of each other meter that is quick enough for a phase of ten
/// seconds.
Nanoseconds phase_for_other_meters(const std::vector<SourceStatus>& sources, const Meter& meter) {
  Nanoseconds least{};
  for (const SourceStatus& source : sources) {
    for (const ChannelTraits& channel : source.channels) {
      if (source.url != meter.channel.source && source.period && channel.unit == "W" && !channel.on_change) {
        const Nanoseconds needed = shortest_phase(timing_for(channel, *source.period, source.given));
        least = needed <= 10s ? std::max(least, needed) : least;
      }
    }
  }
  return least;
}

bool was_cut_short(const Campaign& campaign) {
  return campaign.status != CampaignStatus::done && has_ended(campaign.status);
}

}  // namespace

Preparation plan_run(Plan plan, const Site& site) {
  return [run = std::make_shared<CampaignRun>(std::move(plan), site)](const CampaignHost& host,
                                                                      Campaign& campaign) {
    PreparedCampaign prepared = run->prepare(host, campaign);
    // The prepared campaign shares the ownership, since it may outlive this function object.
    prepared.run = [run, work = std::move(prepared.run)] { return work(); };
    return prepared;
  };
}

std::string describe_run_machine(const Plan& plan, const std::map<std::string, std::string>& tool_versions) {
  return describe_machine(tool_versions, std::ranges::any_of(plan.loads, &LoadSpec::is_on_gpu));
}

void describe_run(const Plan& plan, bool is_resumed, Campaign& campaign) {
  describe_campaign(plan, campaign);
  campaign.is_adaptive = campaign.is_adaptive || !plan.blocks;
  campaign.discounts_awake_work = campaign.discounts_awake_work || !is_resumed;
}

Meter prepare_run_meter(const CampaignHost& host, const Campaign& campaign, Plan plan) {
  const std::vector<SourceStatus> sources = await_sources(host, plan.channel);
  // The sources may have been renumbered since the plan named the channel.
  if (!campaign.channel.keys.empty()) {
    plan.channel = full_name(channels_of(sources), campaign.channel);
  }
  std::optional<Meter> meter = find_meter(host.database, sources, plan);
  if (meter) {
    check_phase_length(plan, meter->timing);
    blocks_within_budget(plan, meter->timing);
    if (meter->channel.info.is_tied_to_a_card() && std::ranges::any_of(plan.loads, &LoadSpec::is_on_gpu)) {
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
    const std::optional<Meter> before =
        std::exchange(meter, calibrate_meter(host, sources, plan, {.is_quick = true}));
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
  designer_.loads().set_waiting(host.stop, [latest, &outer_host](bool is_waiting) {
    Progress progress = *latest;
    progress.condition += is_waiting ? waiting_for_peer_note : "";
    outer_host.progress(progress);
  });

  // Other programs' use of the CPU is measured before calibration heats the machine and wakes its GPU.
  MachineProbe at_rest;
  at_rest.begin();
  sleep_for(500ms, host.stop);
  const double resting_cores = *at_rest.since_begin().other_cores;
  const Meter meter = prepare_run_meter(host, campaign, designer_.plan());
  designer_.suit_meter(meter.channel.info);
  const auto bench = std::make_shared<LiveBench>(host.recorder, meter.channel, host.stop,
                                                 cards_behind(meter.channel, designer_.plan().loads));
  const bool is_resumed = !campaign.channel.keys.empty();
  settle_design(campaign, meter.timing, stored_load_sizes(host.database, campaign.id), host.notice,
                host.stop);
  least_phase_ = phase_for_other_meters(host.recorder.status(), meter);
  if (is_resumed) {
    recall(campaign, load_phases(host.database, campaign.id));
  } else {
    campaign.machine = describe_run_machine(designer_.plan(), designer_.loads().tool_versions());
  }

  const auto run = [=, this, &campaign] {
    StoredLog log(host, campaign, first_progress(campaign));
    measure(campaign, meter, host.meter_timeout, resting_cores, *bench, log);
    return CampaignEnd{};
  };
  return {.meter = meter,
          .store_design = [this, &outer_host, &campaign,
                           is_resumed] { store_design(outer_host.database, campaign, is_resumed); },
          .run = run,
          .final_warnings = [this] { return final_warnings(); }};
}

void CampaignRun::run_on_lease(RunSoFar so_far, const Meter& meter, Nanoseconds meter_timeout, Bench& bench,
                               PhaseLog& log, const std::function<void(const SettledRun&)>& store,
                               const Notice& notice, const std::stop_token& stop) {
  LoadSet& loads = designer_.loads();
  loads.set_waiting(stop, [](bool /*is_waiting*/) {});
  bench.begin_watch();
  bench.wait_until(bench.now() + 500ms);
  const double resting_cores = bench.end_watch().other_cores.value_or(0);
  Campaign& campaign = so_far.campaign;
  settle_design(campaign, meter.timing, std::move(so_far.sizes), notice, stop);
  store({designer_.plan(), loads.sizes(), loads.tool_versions(), first_progress(campaign)});
  for (const Warning& warning : design_warnings()) {
    log.warn(warning);
  }
  measure(campaign, meter, meter_timeout, resting_cores, bench, log);
  for (const Warning& warning : final_warnings()) {
    log.warn(warning);
  }
}

Progress CampaignRun::first_progress(const Campaign& campaign) const {
  const auto phases_in = [&](int blocks) {
    return design_.conditions.size() * static_cast<std::size_t>(blocks);
  };
  const int finished = *campaign.finished_blocks;
  const bool is_estimate = design_.rule.kind == StoppingRule::Kind::until_decided;
  const int blocks = std::min(design_.rule.last_block,
                              is_estimate ? std::max(finished + 1, StoppingRule::usual_blocks) : INT_MAX);
  return {.blocks = blocks,
          .phases_done = phases_in(finished),
          .phases = phases_in(blocks),
          .time_left = designer_.expected_time(),
          .is_estimate = is_estimate};
}

Warnings CampaignRun::design_warnings() {
  Warnings warnings = designer_.loads().caveats();
  for (const std::string& omission : designer_.omissions()) {
    warnings.push_back(text_warning(WarningCode::plan_adjusted, omission));
  }
  return warnings;
}

Warnings CampaignRun::final_warnings() {
  // A peer's limit may have shown only in a phase.
  Warnings warnings = designer_.loads().caveats();
  if (limit_reached_) {
    warnings.push_back(
        text_warning(WarningCode::plan_adjusted,
                     fmt::format("The campaign ended early, because another block would have passed {}.",
                                 *limit_reached_)));
  }
  return warnings;
}

void CampaignRun::recall(const Campaign& campaign, std::span<const Phase> phases) {
  lead_in_ = lead_in_of(phases, campaign.finished_blocks.value_or(0));
}

void CampaignRun::settle_design(Campaign& campaign, const MeterTiming& timing,
                                std::map<std::string, LoadSize> sizes, const Notice& notice,
                                const std::stop_token& stop) {
  campaign.finished_blocks = campaign.finished_blocks.value_or(0);
  const RunState state{*campaign.finished_blocks, campaign.is_extended, campaign.is_adaptive,
                       std::move(sizes)};
  const bool is_resumed = !campaign.channel.keys.empty();
  design_ = designer_.resolve(timing, is_resumed ? std::optional(state) : std::nullopt, notice, stop);
  describe_run(designer_.plan(), is_resumed, campaign);
}

void CampaignRun::measure(const Campaign& campaign, const Meter& meter, Nanoseconds meter_timeout,
                          double resting_cores, Bench& bench, PhaseLog& log) {
  if (constexpr double busy_cores = 0.5; resting_cores > busy_cores) {
    log.warn({WarningCode::busy_machine, {}, {{"core_share", resting_cores}}});
  }
  const Plan& plan = designer_.plan();
  ShortPhases short_phases(bench, meter.timing, meter.resting_w, lead_in_, least_phase_);
  const RunSettings settings{.phase = designer_.phase(),
                             .timing = meter.timing,
                             .resting_w = meter.resting_w,
                             .meter_timeout = meter_timeout,
                             .resting_cores = resting_cores,
                             .repeat_disturbed = plan.repeat_disturbed,
                             .short_phases = design_.has_short_phases ? &short_phases : nullptr};
  const double most_bytes = plan.max_write_bytes - designer_.loads().setup_bytes();
  // The designer has priced phases of a fixed length, but short ones can grow.
  LoadActivity loads(designer_.loads(), bench, settings.phase, settings.short_phases,
                     design_.has_short_phases ? most_bytes : HUGE_VAL);
  const auto may_write = [&](const Block& block) {
    const auto longest_run = [&](Nanoseconds length) {
      return design_.has_short_phases ? short_phases.longest_run(length) : length;
    };
    const Nanoseconds phase =
        design_.has_short_phases ? short_phase(meter.timing, block.stretch) : settings.phase;
    return block.number == 1 ||
           loads.written_bytes() + most_bytes_of(block, designer_.loads(), phase, longest_run) <= most_bytes;
  };
  if (design_.rule.kind == StoppingRule::Kind::until_decided) {
    AdaptiveBlocks planner(design_, *campaign.finished_blocks, may_write);
    run_blocks(planner, settings, bench, loads, log);
    limit_reached_ = planner.limit_reached();
  } else {
    CompleteBlocks planner(design_, *campaign.finished_blocks);
    run_blocks(planner, settings, bench, loads, log);
  }
  try {
    // A frame that was held up behind the last load is known to be late only from the ones after it.
    bench.await_reading(bench.now(), bench.now() + silence_limit(meter.timing.period));
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): every block has run, so the campaign is done
  }
}

void CampaignRun::store_design(Database& database, const Campaign& campaign, bool is_resumed) {
  save_load_sizes(database, campaign.id, designer_.loads().sizes());
  for (const Warning& warning : design_warnings()) {
    add_warning(database, campaign.id, warning);
  }
  if (is_resumed) {
    store_resumption(database, campaign);
  }
}

void store_resumption(Database& database, const Campaign& campaign) {
  if (campaign.is_extended) {
    add_warning(database, campaign.id, {WarningCode::blocks_added});
  }
  if (const int block = *campaign.finished_blocks + 1;
      set_aside_phases(database, campaign.id, block, "its block was cut short")) {
    add_warning(database, campaign.id,
                {WarningCode::block_repeated,
                 {},
                 {{"block", block}, {"resumed", format_utc(std::chrono::system_clock::now())}}});
  }
}

void extend_campaign(Campaign& campaign, const Results& results, std::optional<int> more_blocks) {
  const int more = more_blocks.value_or(blocks_to_add(results, most_added_by_default));
  if (more == 0) {
    throw InputError(
        "campaign {} is done, and {}; to add blocks all the same, give --blocks N", campaign.id,
        std::ranges::count(results.superposition, Verdict::inconclusive, &SuperpositionRow::verdict) == 0
            ? "has no inconclusive verdict"
            : "no likely number of blocks would settle it");
  }
  Plan plan = stored_plan(campaign);
  plan.blocks = campaign.finished_blocks.value_or(0) + more;
  campaign.is_extended = true;
  plan.budget.reset();
  describe_campaign(plan, campaign);
}

Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks) {
  std::vector<Campaign> runs = id ? std::vector{load_campaign(database, id)} : load_campaigns(database);
  std::erase_if(runs, [](const Campaign& campaign) { return campaign.kind != CampaignKind::run; });
  if (runs.empty()) {
    throw InputError("only a run can be resumed, and {}",
                     id ? fmt::format("campaign {} is none", *id) : database.file().string() + " has none");
  }
  const auto cut_short =
      more_blocks ? runs.rend() : std::ranges::find_if(runs.rbegin(), runs.rend(), was_cut_short);
  Campaign campaign = cut_short == runs.rend() ? runs.back() : *cut_short;
  if (campaign.host != this_clock().host) {
    throw InputError(
        "campaign {} ran on {}, and can be resumed only there{}", campaign.id, campaign.host,
        stored_plan(campaign).study.empty() ? "" : "; from here, use `wattbench resume --hosts`");
  }
  if (campaign.status == CampaignStatus::done) {
    extend_campaign(campaign, evaluate_verdicts(database, campaign), more_blocks);
  } else if (!was_cut_short(campaign) || more_blocks) {
    throw InputError(
        "campaign {} is {}; {}", campaign.id, name_of(campaign.status),
        more_blocks ? "blocks can be added once it is done" : "only one that has ended can be resumed");
  }
  return campaign;
}

}  // namespace wattbench
