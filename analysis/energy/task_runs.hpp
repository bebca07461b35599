#pragma once

#include <map>
#include <span>

#include "analysis/phases/phase_scan.hpp"
#include "domain/meter/phase_channel.hpp"

namespace wattbench {

/// One phase of a task that succeeded.
struct TaskRun {
  const Phase* phase = nullptr;
  /// Nothing without a meter.
  std::optional<double> watts;
  /// The time that its readings cover, over its own.
  double covered_share = 1;

  [[nodiscard]] double repeats() const { return phase->loads.front().work; }
  [[nodiscard]] double seconds() const { return phase->loads.front().elapsed.count() / repeats(); }
};

struct TaskRuns {
  std::vector<TaskRun> runs;
  /// One for each run that gave no figure.
  std::vector<std::string> failures;
  ValueCounts values;
};

/// By condition. Adds each phase's energy, and the meter's timing, to the results.
std::map<std::string, TaskRuns> read_task_runs(Results& results, std::span<const Phase> phases,
                                               PhaseChannel& channel);

}  // namespace wattbench
