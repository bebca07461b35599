#include "analysis/energy/task_runs.hpp"

#include <algorithm>

#include "analysis/energy/energy_scan.hpp"
#include "analysis/phases/slices.hpp"
#include "analysis/phases/warnings.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// The state of the meter that is carried from one run to the next.
struct MeterHealth {
  std::optional<Freeze> freeze;
  Losses losses;
};

void add_metered_run(Results& results, TaskRuns& task, const Phase& phase, PhaseChannel& channel,
                     MeterHealth& health) {
  const auto timing = channel.open(phase);
  if (!timing) {
    task.failures.push_back(PhaseFault{PhaseFault::Kind::not_recorded}.reason());
    return;
  }
  results.meter = *timing;
  EnergyScan scan(phase.span, *timing, {}, health.freeze);
  read_in_slices(channel, scan.reach(), *timing, [&](const Slice& slice) { scan.add(slice); });
  health.freeze = scan.freeze();
  add_runs(results, phase, scan.inside().unsound_runs());
  if (const auto fault = scan.fault()) {
    task.failures.push_back(fault->reason());
    return;
  }
  PhaseEnergy& energy = results.work.phases.emplace_back(scan.energy());
  energy.phase_id = phase.id;
  const Seconds length = phase.span.length();
  task.runs.push_back({&phase, energy.joules / length.count(), scan.covered() / length});
  task.values.add(scan.inside().values());
  health.losses.add_left_out(scan.inside());
}

}  // namespace

std::map<std::string, TaskRuns> read_task_runs(Results& results, std::span<const Phase> phases,
                                               PhaseChannel& channel) {
  std::map<std::string, TaskRuns> tasks;
  MeterHealth health;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    const Phase& phase = phases[index];
    // An attempt that the meter spoilt was repeated at once, and is not a failure of the task.
    const bool was_tried_again = index + 1 < phases.size() && phases[index + 1].attempt > phase.attempt;
    if (phase.condition.is_idle() || was_tried_again) {
      continue;
    }
    TaskRuns& task = tasks[phase.condition.name];
    if (phase.status == PhaseStatus::failed) {
      task.failures.push_back(phase.reason);
    } else if (phase.status != PhaseStatus::done) {
      continue;
    } else if (phase.loads.empty() || phase.loads.front().work <= 0 || phase.span.length() <= 0s) {
      task.failures.emplace_back("it reported no work");
    } else if (results.campaign.channel.keys.empty()) {
      task.runs.push_back({&phase});
    } else {
      add_metered_run(results, task, phase, channel, health);
    }
  }
  std::ranges::copy(health.losses.warnings(), std::back_inserter(results.warnings));
  return tasks;
}

}  // namespace wattbench
