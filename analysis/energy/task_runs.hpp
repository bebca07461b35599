#pragma once

#include <map>
#include <span>

#include "analysis/energy/coverage.hpp"
#include "analysis/phases/phase_scan.hpp"
#include "domain/meter/phase_channel.hpp"

namespace wattbench {

/// One phase of a task that succeeded.
struct TaskRun {
  const Phase* phase = nullptr;
  /// This is empty if there was no meter.
  std::optional<double> watts;
  /// The time that the run's readings cover, divided by the run's length.
  double covered_share = 1;

  [[nodiscard]] double repeats() const { return phase->loads.front().work; }
  [[nodiscard]] double seconds() const { return phase->loads.front().elapsed.count() / repeats(); }
};

struct TaskRuns {
  std::vector<TaskRun> runs;
  /// The reason for each run that gave no result.
  std::vector<std::string> failures;
  ValueCounts values;
};

/// Returns the runs of each condition. It also adds each phase's energy and the meter's timing to `results`.
std::map<std::string, TaskRuns> read_task_runs(Results& results, std::span<const Phase> phases,
                                               PhaseChannel& channel);

/// Removes the results that would mislead about work on named processors, and warns of each removal.
void withhold_unsound_runs(const Coverage& coverage, std::span<const TaskName> tasks,
                           std::map<std::string, TaskRuns>& runs, Results& results);

}  // namespace wattbench
