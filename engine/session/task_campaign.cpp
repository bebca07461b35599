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
#include "engine/run/heard_bench.hpp"
#include "engine/run/stored_log.hpp"
#include "engine/run/task_activity.hpp"
#include "machine/description.hpp"
#include "machine/sensors/hardware.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/conditions.hpp"

namespace wattbench {
namespace {

constexpr std::size_t most_name_bytes = 1024;
constexpr Nanoseconds meter_timeout = 5s;

std::function<void()> task_storer(Database& database, const Campaign& campaign, std::vector<TaskName> tasks,
                                  std::optional<std::string> model_text = std::nullopt) {
  return [&database, &campaign, tasks = std::move(tasks), model_text = std::move(model_text)] {
    for (const TaskName& task : tasks) {
      add_task(database, campaign.id, task);
    }
    if (model_text) {
      save_model_text(database, campaign.id, *model_text);
    }
  };
}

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

PreparedCampaign prepare_metered_tasks(const CampaignHost& host, Campaign& campaign, const Plan& plan,
                                       const std::vector<TaskName>& tasks,
                                       const std::optional<TaskModel>& model,
                                       const std::function<CampaignEnd(const TaskMeter&)>& other_half) {
  const Meter meter = find_meter(host.database, await_sources(host, plan.channel), plan).value();
  const std::optional<std::string> model_text = model_text_for(model, meter.channel, host.notice);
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
      {}, uses_opencl(tasks) || (meter.channel.info.is_tied_to_a_card() && !would_opencl_wake_a_card()));
  return {meter, task_storer(host.database, campaign, tasks, model_text),
          [other_half, known] { return other_half(known); }};
}

void run_tasks(const TaskPlan& plan, const TaskMeter& meter, Bench& bench, PhaseLog& log,
               const Notice& notice, const std::stop_token& stop) {
  const MeterTiming& timing = meter.timing;
  RunSettings settings{.phase = default_phase(timing),
                       .timing = timing,
                       .resting_w = meter.resting_w,
                       .meter_timeout = meter_timeout,
                       // A task may last for hours, and may ask a server to work for it.
                       .repeat_disturbed = false,
                       .has_meter = !meter.channel.keys.empty()};
  TaskSpacing spacing{.least_span = plan.least_span.value_or(0s)};
  std::vector<Condition> conditions;
  if (settings.has_meter) {
    conditions.push_back(condition_of({}));
    spacing = {quiet_margin(timing),
               std::max(plan.least_span.value_or(least_task_span(timing)), shortest_phase(timing))};
    notice(fmt::format("{} of each, and of idle, in random order. Work that takes under {} is repeated.",
                       count_of(static_cast<std::size_t>(*plan.plan.blocks), "run"),
                       format_duration(spacing.least_span)));
  }
  for (const Task& task : plan.tasks) {
    conditions.push_back({task.name.condition});
  }
  TaskActivity activity(plan.tasks, spacing, bench, notice, stop);
  if (settings.has_meter) {
    bench.begin_watch();
    bench.wait_until(bench.now() + 500ms);
    settings.resting_cores = bench.end_watch().other_cores.value_or(0);
  }
  activity.warm_up(plan.warm_up_runs);
  CompleteBlocks planner(
      {conditions, settings.has_meter ? plan.plan.seed : std::nullopt, {.last_block = *plan.plan.blocks}});
  run_blocks(planner, settings, bench, activity, log);
}

Preparation plan_tasks(TaskPlan plan) {
  plan.plan.calibrate = false;
  return [plan = std::move(plan)](const CampaignHost& host, Campaign& campaign) -> PreparedCampaign {
    describe_campaign(plan.plan, campaign);
    const auto run = [plan, &host, &campaign](const TaskMeter& meter) {
      LiveBench bench(host.recorder, meter.channel, host.stop, cards_behind(meter.channel, {}));
      StoredLog log(host, campaign, meter.progress);
      run_tasks(plan, meter, bench, log, host.notice, host.stop);
      return CampaignEnd{};
    };
    if (plan.needs_meter) {
      return prepare_metered_tasks(host, campaign, plan.plan, plan.names(), plan.model, run);
    }
    campaign.machine = describe_machine({}, true);
    const int blocks = *plan.plan.blocks;
    const Progress progress{.blocks = blocks, .phases = plan.tasks.size() * static_cast<std::size_t>(blocks)};
    return {.store_design = task_storer(host.database, campaign, plan.names()),
            .run = [run, progress] { return run({.progress = progress}); }};
  };
}

}  // namespace wattbench
