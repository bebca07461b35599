#include "daemon/campaign/campaign_run.hpp"

#include <algorithm>
#include <random>

#include "core/text.hpp"
#include "daemon/campaign/evaluation.hpp"
#include "daemon/campaign/live_bench.hpp"
#include "daemon/campaign/machine.hpp"
#include "daemon/campaign/unattended.hpp"
#include "store/campaigns.hpp"
#include "store/phases.hpp"

namespace wattbench {
namespace {

/// Roughly what preparing, starting and stopping loads adds to a phase.
constexpr Nanoseconds phase_overhead = 400ms;
constexpr Nanoseconds gpu_phase_overhead = 2s;

bool uses_gpu(const std::string& condition) {
  return std::ranges::any_of(loads_of(condition),
                             [](const std::string& load) { return gpu_of(load).has_value(); });
}

Nanoseconds expected_block_time(const Plan& plan, const MeterTiming& timing) {
  const Nanoseconds rest = std::min(*plan.phase, timing.window + 2 * timing.period + 500ms);
  Nanoseconds time = rest;
  for (const std::string& condition : conditions_of(plan)) {
    time += *plan.phase + timing.lag + (uses_gpu(condition) ? gpu_phase_overhead : phase_overhead);
  }
  return time;
}

int blocks_left(const Plan& plan, const Campaign& campaign) {
  return plan.blocks - campaign.finished_blocks.value_or(0);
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
  check_design(plan_);
  loads_.emplace(loads_needed(plan_), site, plan_.load_origins);
  // With a phase of its own, a plan that writes too much is refused before the meter is even opened.
  static_cast<void>(checked_write_bytes(plan_.blocks, plan_.phase.value_or(0s)));
}

Results CampaignRun::run(const CampaignHost& host, Campaign campaign) {
  const Unattended unattended(host.stop, host.notice);
  CampaignHost guarded = host;
  guarded.stop = unattended.stop();
  guarded.stop_reason = [&] { return unattended.hazard().value_or(host.stop_reason()); };
  try {
    return run_guarded(guarded, std::move(campaign));
  } catch (const Stopped&) {
    if (const auto hazard = unattended.hazard()) {
      throw Failure("the loads were stopped, because {}", *hazard);
    }
    throw;
  }
}

Results CampaignRun::run_guarded(const CampaignHost& host, Campaign campaign) {
  const Instant from = BootClock::now();
  const Meter meter = choose_meter(await_sources(host, plan_.channel), plan_);
  if (!campaign.channel.keys.empty() &&
      (campaign.channel != meter.channel || campaign.simulated != meter.simulated)) {
    throw InputError("campaign {} was measured on {}channel {} of {}, and can go on only there", campaign.id,
                     campaign.simulated ? "simulated " : "", campaign.channel.name(),
                     campaign.channel.source);
  }
  LiveBench bench(host.recorder, meter.channel, host.stop);
  const double resting_w = listen_at_rest(host, bench, meter);
  plan_.phase = plan_.phase.value_or(default_phase(meter.timing));
  settle_plan(host, campaign);
  const Progress progress = announce(host, campaign, meter);
  open(host, campaign, meter, from);

  try {
    StoredLog log(host, campaign, progress);
    Planner planner(conditions_of(plan_), *plan_.seed, *campaign.finished_blocks + 1, plan_.blocks);
    run_blocks(planner, {*plan_.phase, meter.timing, resting_w, host.patience}, bench, *loads_, log);
    // A frame that was held up behind the last load is known to be late only from the ones after it.
    bench.await_reading(bench.now(), bench.now() + silence_limit(meter.timing.period));
  } catch (const Stopped&) {
    campaign.status = CampaignStatus::stopped;
    campaign.reason = host.stop_reason();
  } catch (const std::exception& error) {
    campaign.status = CampaignStatus::failed;
    campaign.reason = error.what();
  }
  if (campaign.finished_blocks == plan_.blocks) {
    campaign.status = CampaignStatus::done;
    campaign.reason.clear();
  }
  Results results;
  host.store([&] { results = conclude(host.database, campaign); });
  return results;
}

void CampaignRun::settle_plan(const CampaignHost& host, const Campaign& campaign) {
  std::ranges::for_each(omissions_, host.notice);
  const int blocks = blocks_left(plan_, campaign);
  const double known_bytes = checked_write_bytes(blocks, *plan_.phase);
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
  plan_.seed = plan_.seed.value_or(std::random_device()());
}

double CampaignRun::checked_write_bytes(int blocks, Nanoseconds phase) const {
  double bytes_per_s = 0;
  for (const std::string& condition : conditions_of(plan_)) {
    for (const std::string& load : loads_of(condition)) {
      bytes_per_s += loads_->write_rate(load);
    }
  }
  const double bytes = loads_->setup_bytes() + bytes_per_s * blocks * to_seconds(phase + phase_overhead);
  if (bytes > plan_.max_write_bytes) {
    throw InputError(
        "this campaign would write {}, which wears a drive, and the allowance is {}; lower the rate, phase "
        "or blocks, or "
        "raise --max-write",
        format_bytes(bytes), format_bytes(plan_.max_write_bytes));
  }
  return bytes;
}

Progress CampaignRun::announce(const CampaignHost& host, const Campaign& campaign, const Meter& meter) const {
  const int blocks = blocks_left(plan_, campaign);
  const std::size_t conditions = conditions_of(plan_).size();
  const double write_bytes = checked_write_bytes(blocks, *plan_.phase);
  const Nanoseconds expected = blocks * expected_block_time(plan_, meter.timing);
  host.notice(fmt::format("Expected duration: about {}, for {} of {} conditions in phases of {}.",
                          format_duration(expected), count_of(static_cast<std::size_t>(blocks), "block"),
                          conditions, format_duration(*plan_.phase)));
  if (write_bytes > loads_->setup_bytes()) {
    host.notice(fmt::format("It will write about {}, of the {} allowed.", format_bytes(write_bytes),
                            format_bytes(plan_.max_write_bytes)));
  }
  for (const std::string& load : plan_.loads) {
    host.notice(fmt::format("  {}: {}", load, loads_->describe(load)));
  }
  for (const std::string& combination : *plan_.combinations) {
    if (!loads_->fit_together(loads_of(combination))) {
      host.notice(
          fmt::format("{} may saturate this machine, and then do less work than apart.", combination));
    }
  }
  return {.blocks = plan_.blocks,
          .phases_done = conditions * static_cast<std::size_t>(plan_.blocks - blocks),
          .phases = conditions * static_cast<std::size_t>(plan_.blocks),
          .time_left = expected};
}

void CampaignRun::open(const CampaignHost& host, Campaign& campaign, const Meter& meter, Instant from) const {
  const bool is_resumed = !campaign.channel.keys.empty();
  if (!is_resumed) {
    campaign.machine = describe_machine(loads_->tool_versions(), std::ranges::any_of(plan_.loads, uses_gpu));
    campaign.finished_blocks = 0;
  }
  describe_campaign(plan_, campaign);
  begin_campaign(host, campaign, meter, from, [&] {
    Database& database = host.database;
    save_load_sizes(database, campaign.id, loads_->sizes());
    for (const auto& warnings : {loads_->caveats(), omissions_}) {
      for (const std::string& warning : warnings) {
        add_warning(database, campaign.id, warning);
      }
    }
    if (is_resumed && blocks_left(plan_, campaign) > 0) {
      const int block = *campaign.finished_blocks + 1;
      set_aside_block(database, campaign.id, block);
      add_warning(database, campaign.id,
                  fmt::format("Block {} was interrupted, and was repeated from its start when the campaign "
                              "was resumed at {}.",
                              block, format_utc(std::chrono::system_clock::now())));
    }
  });
}

}  // namespace wattbench
