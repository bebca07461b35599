#include "analysis/energy/task_runs.hpp"

#include <algorithm>
#include <set>

#include "analysis/stats/statistics.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/results/task_processor.hpp"

namespace wattbench {
namespace {

/// A smaller rise may be the card's own drift. Merely opening a context raises its power by far more.
constexpr double least_rise_of_working_card = 0.02;

bool stayed_at_idle(const TaskRuns& task, const Results& results) {
  const ProfileRow* idle = results.find(std::string(idle_condition));
  return idle != nullptr && std::ranges::any_of(task.runs, [&](const TaskRun& run) {
           return run.watts < idle->watts * (1 + least_rise_of_working_card);
         });
}

/// A driver may keep all its threads spinning between short launches, whatever its sub-device.
bool used_more_cores_than_given(const TaskRuns& task) {
  const auto excess_cores = [](const TaskRun& run) {
    const std::vector<Metric>& metrics = run.phase->metrics;
    const auto busy = std::ranges::find(metrics, busy_cores_metric, &Metric::name);
    const auto given = std::ranges::find(metrics, cores_metric, &Metric::name);
    return busy != metrics.end() && given != metrics.end() ? busy->value - given->value : 0;
  };
  return std::ranges::any_of(task.runs, [](const TaskRun& run) { return run.watts.has_value(); }) &&
         mean_by(task.runs, excess_cores) > spare_busy_cores;
}

}  // namespace

void withhold_unsound_runs(const Coverage& coverage, std::span<const TaskName> tasks,
                           std::map<std::string, TaskRuns>& runs, Results& results) {
  // A sweep explains point by point what failed, and what its meter misses.
  const bool is_sweep = results.campaign.traits().is_sweep;
  std::set<std::int64_t> withheld_phases;
  const auto withhold_energy = [&](TaskRuns& task) {
    for (TaskRun& run : task.runs) {
      run.watts.reset();
      withheld_phases.insert(run.phase->id);
    }
  };
  std::vector<std::string> unseen;
  std::vector<std::string> overrunning;
  for (const TaskName& task : tasks) {
    TaskRuns& own = runs[task.condition];
    if (!is_sweep && !own.failures.empty()) {
      withhold_energy(own);
      own.runs.clear();
    }
    const bool is_seen = coverage.sees(task);
    if (!own.runs.empty() && (!is_seen || (coverage.may_be_another_card() && stayed_at_idle(own, results)))) {
      withhold_energy(own);
      if (is_seen || !is_sweep) {
        unseen.push_back(task.condition);
      }
    }
    if (is_sweep && used_more_cores_than_given(own)) {
      withhold_energy(own);
      overrunning.push_back(task.condition);
    }
  }
  std::erase_if(results.work.phases,
                [&](const PhaseEnergy& energy) { return withheld_phases.contains(energy.phase_id); });
  const std::string& source = results.campaign.channel.source;
  if (!unseen.empty()) {
    results.warnings.push_back({WarningCode::processor_not_metered, unseen, {{"source", source}}});
  }
  if (!overrunning.empty()) {
    results.warnings.push_back({WarningCode::too_many_cores, overrunning});
  }
  if (coverage.may_be_another_card()) {
    results.warnings.push_back({WarningCode::unknown_gpu, {source}});
  }
}

}  // namespace wattbench
