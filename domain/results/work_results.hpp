#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/time.hpp"

// A task is work that runs to its end: a command, a benchmark, or a point of a sweep.
namespace wattbench {

struct TaskName {
  /// Its phases have this condition.
  std::string condition;
  /// The task that its ratios are taken against, if any.
  std::string against;
  /// Such as `command`, or `benchmark`, `class` and `on`.
  std::map<std::string, std::string> parameters;

  /// Empty if it has none of that name.
  [[nodiscard]] std::string parameter(const std::string& name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? "" : found->second;
  }
};

/// The names of the figures that every task can have. Its own metrics follow them.
namespace figure {
constexpr std::string_view seconds = "seconds";
constexpr std::string_view watts = "watts";
constexpr std::string_view joules = "joules";
constexpr std::string_view joules_above_idle = "joules_above_idle";
/// For a task that counts its `operations`: so many a second, and so many a joule.
constexpr std::string_view speed = "speed";
constexpr std::string_view efficiency = "efficiency";
}  // namespace figure

struct Interval {
  double low = 0;
  double high = 0;
};

/// A mean over runs, with its 95 % interval.
struct Mean {
  double value = 0;
  std::optional<Interval> interval;
};

/// Of one execution of a task, however often a phase repeated it.
struct TaskFigure {
  std::string name;
  std::string unit;
  Mean mean;
  /// This task's over that of the one it is `against`, from the blocks in which both ran.
  std::optional<Mean> ratio;
};

struct TaskRow {
  TaskName task;
  /// The phases behind its figures.
  std::size_t runs = 0;
  /// How often a phase executed it, on average.
  double repeats = 0;
  std::size_t failed_runs = 0;
  /// Each distinct reason.
  std::vector<std::string> failures;
  /// None if no run succeeded, and no watts or joules without a meter.
  std::vector<TaskFigure> figures;
  /// The maker's stated error, of its joules.
  std::optional<double> meter_uncertainty_j;

  /// Null if it lacks that figure.
  [[nodiscard]] const TaskFigure* find(std::string_view name) const {
    const auto found = std::ranges::find(figures, name, &TaskFigure::name);
    return found == figures.end() ? nullptr : &*found;
  }
};

/// Of a whole phase, with all its repeats.
struct PhaseEnergy {
  std::int64_t phase_id = 0;
  double joules = 0;
  std::size_t readings_used = 0;
  /// The power just outside it, which is taken out of the readings that straddle its edges.
  double before_w = 0;
  double after_w = 0;
};

struct WorkResults {
  std::vector<TaskRow> tasks;
  std::vector<PhaseEnergy> phases;
};

// The metrics of a task that mean something to wattbench.

/// How often it did its work inside the region, and how long one of those took by its own clock.
constexpr std::string_view repeats_metric = "repeats";
constexpr std::string_view seconds_metric = "seconds";

/// How much work one of them did, in any unit.
constexpr std::string_view operations_metric = "operations";

/// Formats an interval as "2.85 to 2.95". Ends that would round to the same number are rounded outward
/// instead, and a positive lower end gets as many decimals as it needs to stay above zero.
std::string interval_text(Interval interval, int decimals);

}  // namespace wattbench
