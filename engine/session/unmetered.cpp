#include "engine/session/unmetered.hpp"

#include "engine/run/heard_bench.hpp"
#include "engine/run/task_activity.hpp"
#include "engine/session/conclusion.hpp"
#include "machine/description.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/campaigns/tasks.hpp"
#include "store/readings/clocks.hpp"
#include "store/readings/recordings.hpp"

namespace wattbench {
namespace {

Phase run_once(TaskActivity& activity, const std::string& condition, int block, const Notice& notice) {
  const Instant now = BootClock::now();
  Phase phase{.block = block, .condition = condition, .span = {now, now}, .status = PhaseStatus::done};
  try {
    activity.prepare(condition);
    activity.run(phase, 0);
  } catch (const TaskFailure& failure) {
    phase.status = PhaseStatus::failed;
    phase.reason = failure.what();
    notice(fmt::format("{} failed: {}.", condition, phase.reason));
  }
  return phase;
}

}  // namespace

Results time_tasks(const TaskPlan& plan, Database& database, const std::function<void(const Progress&)>& show,
                   const Notice& notice, const std::stop_token& stop) {
  Campaign campaign = new_campaign(plan.kind);
  describe_campaign(plan.plan, campaign);
  campaign.machine = describe_machine({}, true);
  const FileDescriptor announcement = announce_campaign(database, campaign.uuid);
  const ClockName clock = this_clock();
  database.transaction([&] {
    save_campaign(database, campaign);
    add_anchor(database, clock_id_of(database, clock), {BootClock::now(), utc_offset_now()});
    for (const Task& task : plan.tasks) {
      add_task(database, campaign.id, task.name);
    }
  });
  HeardBench deaf({}, stop);
  TaskActivity activity(plan.tasks, {.least_span = plan.least_span.value_or(0s)}, deaf, notice, stop);
  const int blocks = *plan.plan.blocks;
  const std::size_t total = plan.tasks.size() * static_cast<std::size_t>(blocks);
  try {
    activity.warm_up(plan.warm_up_runs);
    const Instant began = BootClock::now();
    for (std::size_t done = 0; done < total; ++done) {
      const std::string& condition = plan.tasks[done % plan.tasks.size()].name.condition;
      const int block = static_cast<int>(done / plan.tasks.size()) + 1;
      if (!activity.manner_of(condition).is_withdrawn) {
        const Nanoseconds pace =
            (BootClock::now() - began) / std::max<std::int64_t>(1, static_cast<std::int64_t>(done));
        show({block, blocks, condition, done, total, pace * static_cast<std::int64_t>(total - done)});
        Phase phase = run_once(activity, condition, block, notice);
        save_phase(database, campaign.id, clock, phase);
      }
    }
    campaign.status = CampaignStatus::done;
  } catch (const Stopped&) {
    campaign.status = CampaignStatus::stopped;
  } catch (const Failure& failure) {
    campaign.status = CampaignStatus::failed;
    campaign.reason = failure.what();
  }
  return conclude(database, campaign);
}

}  // namespace wattbench
