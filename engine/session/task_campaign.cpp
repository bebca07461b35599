#include "engine/session/task_campaign.hpp"

#include <set>

#include "analysis/energy/energy_scan.hpp"
#include "analysis/phases/alignment.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "engine/run/live_bench.hpp"
#include "engine/run/stored_log.hpp"
#include "engine/run/task_activity.hpp"
#include "engine/session/conclusion.hpp"
#include "machine/description.hpp"
#include "machine/sensors/hardware.hpp"
#include "machine/unattended.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/tasks.hpp"

namespace wattbench {
namespace {

constexpr std::size_t most_name_bytes = 1024;
constexpr Nanoseconds meter_patience = 5s;

}  // namespace

std::vector<TaskName> TaskPlan::names() const {
  std::vector<TaskName> names;
  std::ranges::transform(tasks, std::back_inserter(names), &Task::name);
  return names;
}

void check_tasks(const std::vector<TaskName>& tasks, int blocks) {
  if ((tasks.size() + 1) * static_cast<std::size_t>(blocks) > limits::phases_per_campaign) {
    throw InputError("{} runs of {} tasks and of idle are past the limit of 100,000 phases for a campaign",
                     blocks, tasks.size());
  }
  std::set<std::string> seen{std::string(idle_condition)};
  for (const TaskName& task : tasks) {
    if (task.condition.size() > most_name_bytes) {
      throw InputError("the name {} is past the limit of 1 KiB; give a shorter one with --name",
                       quote(task.condition));
    }
    if (task.condition.empty() || !seen.insert(task.condition).second) {
      throw InputError("the name {} is empty or taken; give another with --name", quote(task.condition));
    }
  }
}

TaskMeter begin_task_campaign(const CampaignHost& host, Plan plan, const std::vector<TaskName>& tasks,
                              Campaign& campaign) {
  const Instant from = BootClock::now();
  plan.calibrate = false;
  const Meter meter = find_meter(host.database, await_sources(host, plan.channel), plan).value();
  TaskMeter known{meter.channel, meter.timing, meter.simulated};
  if (!tasks.empty()) {
    LiveBench bench(host.recorder, meter.channel, host.stop);
    known.resting_w = listen_at_rest(host, bench, meter);
    known.progress = {.blocks = plan.last_block(),
                      .phases = (tasks.size() + 1) * static_cast<std::size_t>(plan.last_block())};
    known.progress.time_left = static_cast<std::int64_t>(known.progress.phases) *
                               (least_task_span(meter.timing) + quiet_margin(meter.timing));
  }
  campaign.machine = describe_machine(
      {}, uses_opencl(tasks) || (meter.channel.reach.is_tied_to_a_card() && !would_opencl_wake_a_card()));
  begin_campaign(host, campaign, meter, from, [&] {
    for (const TaskName& task : tasks) {
      add_task(host.database, campaign.id, task);
    }
  });
  return known;
}

CampaignEnd run_tasks(const TaskPlan& plan, const TaskMeter& meter, Bench& bench, PhaseLog& log,
                      const Notice& notice, const std::stop_token& stop) {
  const MeterTiming& timing = meter.timing;
  const TaskSpacing spacing{quiet_margin(timing), std::max(plan.least_span.value_or(least_task_span(timing)),
                                                           shortest_phase(timing))};
  std::vector<std::string> conditions{std::string(idle_condition)};
  for (const Task& task : plan.tasks) {
    conditions.push_back(task.name.condition);
  }
  notice(fmt::format("{} of each, and of idle, in random order. Work that takes under {} is repeated.",
                     count_of(static_cast<std::size_t>(*plan.plan.blocks), "run"),
                     format_duration(spacing.least_span)));
  try {
    TaskActivity activity(plan.tasks, spacing, bench, notice, stop);
    bench.begin_watch();
    bench.wait_until(bench.now() + 500ms);
    const RunSettings settings{.phase = default_phase(timing),
                               .timing = timing,
                               .resting_w = meter.resting_w,
                               .meter_patience = meter_patience,
                               .resting_cores = bench.end_watch().other_cores.value_or(0),
                               // A task may last for hours, and may ask a server to work for it.
                               .repeat_disturbed = false};
    activity.warm_up(plan.warm_up_runs);
    Planner planner(conditions, *plan.plan.seed, 1, {.last_block = *plan.plan.blocks});
    run_blocks(planner, settings, bench, activity, log);
    return {};
  } catch (const Stopped&) {
    return {CampaignStatus::stopped};
  } catch (const Failure& failure) {
    return {CampaignStatus::failed, failure.what()};
  }
}

Results host_tasks(const CampaignHost& host, const TaskPlan& plan) {
  const Unattended unattended(host.stop, host.notice);
  Campaign campaign = new_campaign(plan.kind);
  describe_campaign(plan.plan, campaign);
  const TaskMeter meter = begin_task_campaign(host, plan.plan, plan.names(), campaign);
  {
    LiveBench bench(host.recorder, meter.channel, unattended.stop(), cards_behind(meter.channel, {}));
    StoredLog log(host, campaign, meter.progress);
    const CampaignEnd end = run_tasks(plan, meter, bench, log, host.notice, unattended.stop());
    campaign.status = end.status;
    campaign.reason = unattended.hazard().value_or(end.reason);
  }
  Results results;
  host.store([&] { results = conclude(host.database, campaign); });
  return results;
}

}  // namespace wattbench
