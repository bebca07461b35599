#pragma once

#include "engine/design/plan.hpp"
#include "engine/run/host.hpp"
#include "engine/run/runner.hpp"
#include "workloads/tasks/task.hpp"

// A campaign of tasks has two halves, which the service and its client share between them.
namespace wattbench {

struct TaskPlan {
  CampaignKind kind = CampaignKind::measure;
  /// Its label, notes, sources, channel, timing, blocks and seed. The last two must be set.
  Plan plan;
  std::vector<Task> tasks;
  int warm_up_runs = 0;
  /// Otherwise a few of the meter's windows.
  std::optional<Nanoseconds> least_span;

  [[nodiscard]] std::vector<TaskName> names() const;
};

/// Refuses names that cannot be told apart, and a campaign past the limit on phases.
void check_tasks(const std::vector<TaskName>& tasks, int blocks);

/// What the half that runs the tasks must know of the meter.
struct TaskMeter {
  ChannelChoice channel;
  MeterTiming timing;
  bool simulated = false;
  std::optional<double> resting_w;
  /// Where the campaign stands before its first phase.
  Progress progress;
};

/// The half that has the meter: finds its channel, and stores the campaign as running. It drives no load, so
/// it takes only the timing that is known already.
TaskMeter begin_task_campaign(const CampaignHost& host, Plan plan, const std::vector<TaskName>& tasks,
                              Campaign& campaign);

struct CampaignEnd {
  CampaignStatus status = CampaignStatus::done;
  std::string reason;
};

/// The other half. Each block runs every task and `idle` once.
CampaignEnd run_tasks(const TaskPlan& plan, const TaskMeter& meter, Bench& bench, PhaseLog& log,
                      const Notice& notice, const std::stop_token& stop);

/// Both halves. The caller holds the CampaignLock.
Results host_tasks(const CampaignHost& host, const TaskPlan& plan);

}  // namespace wattbench
