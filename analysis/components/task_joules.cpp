#include "analysis/components/task_joules.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/energy/energy_scan.hpp"
#include "analysis/energy/task_runs.hpp"
#include "analysis/power-model/estimate.hpp"
#include "analysis/stats/statistics.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// A burst that is shorter than this share of a task's time can move its joules only a little.
constexpr double least_share_beyond_seen = 0.1;

CounterValues activity_at_rest(std::span<const Phase> phases, const ActivityReader& read_activity,
                               Nanoseconds quiet) {
  std::map<std::string, std::vector<double>> runs;
  for (const Phase& phase : phases) {
    if (phase.condition.is_idle() && phase.status == PhaseStatus::done) {
      for (const auto& [name, value] :
           steady_activity(read_activity, phase, {phase.span.start - quiet, phase.span.end})) {
        runs[name].push_back(value);
      }
    }
  }
  CounterValues at_rest;
  for (const auto& [name, values] : runs) {
    at_rest[name] = mean_of(values);
  }
  return at_rest;
}

/// A model's estimate of the mean power in one phase.
struct PhaseEstimate {
  std::vector<ComponentPower> components;
  /// The counters that some part of the phase lacks. If there are any, there are no components.
  std::vector<std::string> missing;
  /// The counters that were beyond what the model has seen, and the share of the time in which any was.
  std::set<std::string> beyond_seen;
  double beyond_share = 0;

  void add(const PowerEstimate& estimate, double time_share) {
    components.resize(estimate.components.size());
    for (std::size_t index = 0; index < components.size(); ++index) {
      components[index].component = estimate.components[index].component;
      components[index].watts += time_share * estimate.components[index].watts;
    }
    beyond_seen.insert(estimate.beyond_seen.begin(), estimate.beyond_seen.end());
    beyond_share += estimate.beyond_seen.empty() ? 0 : time_share;
  }
};

PhaseEstimate estimate_phase(const PowerModel& model, const Phase& phase, const ActivityReader& read_activity,
                             Nanoseconds quiet, const CounterValues& at_rest) {
  PhaseEstimate estimate;
  for (const TimeSpan slice : activity_slices_of(phase.span)) {
    std::vector<ActivitySample> pieces = activity_in_slice(read_activity, phase, slice, quiet, at_rest);
    if (pieces.empty()) {
      pieces.push_back({slice, {}});
    }
    for (const ActivitySample& piece : pieces) {
      if (auto missing = missing_inputs(model, piece.values); !missing.empty()) {
        return {.missing = std::move(missing)};
      }
      estimate.add(estimate_power(model, piece.values),
                   to_seconds(piece.span.length()) / to_seconds(phase.span.length()));
    }
  }
  return estimate;
}

/// Gathers the joules that a model gives to each component in the runs of one task.
class TaskSplit {
 public:
  void add(const TaskRun& run, const PhaseEstimate& estimate) {
    if (!estimate.missing.empty()) {
      ++unsplit_runs_;
      missing_.insert(estimate.missing.begin(), estimate.missing.end());
      return;
    }
    // As for the task's own joules, the phase's mean watts apply to the time of one execution.
    double unexplained_w = run.watts.value();
    joules_.resize(estimate.components.size());
    for (std::size_t index = 0; index < joules_.size(); ++index) {
      const auto& [component, watts] = estimate.components[index];
      joules_[index].first = component;
      joules_[index].second.push_back(watts * run.seconds());
      unexplained_w -= watts;
    }
    unexplained_j_.push_back(unexplained_w * run.seconds());
    runs_beyond_seen_ += estimate.beyond_share;
    beyond_seen_.insert(estimate.beyond_seen.begin(), estimate.beyond_seen.end());
  }

  /// Returns rows that sum to the task's joules, or nothing if no run could be split.
  [[nodiscard]] std::vector<BreakdownRow> rows(double total_j, double alpha) const {
    if (unexplained_j_.empty()) {
      return {};
    }
    std::vector<BreakdownRow> rows;
    Mean rest{total_j, interval_95(unexplained_j_, 0, alpha)};
    for (const auto& [component, joules] : joules_) {
      rows.push_back(
          {component, {mean_of(joules), interval_of_amount(joules, 0, alpha)}, mean_of(joules) / total_j});
      rest.value -= mean_of(joules);
    }
    // The total includes any runs that could not be split.
    if (rest.interval) {
      rest.interval->include(rest.value);
    }
    rows.push_back({std::string(breakdown_row::unexplained), rest, rest.value / total_j});
    return rows;
  }

  void warn(const std::string& task, Warnings& warnings) const {
    if (unsplit_runs_ > 0) {
      warnings.push_back(
          {WarningCode::counters_missing,
           {task},
           {{"run_count", unsplit_runs_}, {"counters", join({missing_.begin(), missing_.end()})}}});
    }
    if (const auto runs = static_cast<double>(unexplained_j_.size());
        runs_beyond_seen_ > least_share_beyond_seen * runs) {
      warnings.push_back({WarningCode::task_beyond_model,
                          {task},
                          {{"beyond_share", runs_beyond_seen_ / runs},
                           {"counters", join({beyond_seen_.begin(), beyond_seen_.end()})}}});
    }
  }

 private:
  /// The components in the model's order, each with its joules in every run that was split.
  std::vector<std::pair<std::string, std::vector<double>>> joules_;
  std::vector<double> unexplained_j_;
  std::int64_t unsplit_runs_ = 0;
  std::set<std::string> missing_;
  /// The sum over the runs of the share of their time in which any counter was beyond the model.
  double runs_beyond_seen_ = 0;
  std::set<std::string> beyond_seen_;
};

/// The meter's noise must not raise this warning, so the whole interval has to lie beyond the stated error.
void warn_of_unexplained(const TaskRow& task, double total_j, const PowerModel& model, Warnings& warnings) {
  const BreakdownRow& rest = task.components.back();
  const Interval range = rest.amount.interval.value_or(Interval{rest.amount.value, rest.amount.value});
  if (std::max(range.low, -range.high) > model.stated_error * std::abs(total_j)) {
    warnings.push_back({WarningCode::energy_unexplained,
                        {task.task.condition},
                        {{"missed_share", std::abs(rest.share)}, {"stated_share", model.stated_error}}});
  }
}

}  // namespace

void split_joules(Results& results, std::span<const Phase> phases, const PowerModel& model,
                  const ActivityReader& read_activity) {
  const Nanoseconds quiet = quiet_margin(results.meter);
  results.work.model = {model.host, model.mean_error, model.stated_error, model.simulated};
  const CounterValues at_rest = activity_at_rest(phases, read_activity, quiet);
  std::map<std::int64_t, double> phase_joules;
  for (const PhaseEnergy& energy : results.work.phases) {
    phase_joules[energy.phase_id] = energy.joules;
  }
  std::map<std::string, TaskSplit> splits;
  for (const Phase& phase : phases) {
    if (phase_joules.contains(phase.id)) {
      splits[phase.condition.name].add({&phase, phase_joules.at(phase.id) / to_seconds(phase.span.length())},
                                       estimate_phase(model, phase, read_activity, quiet, at_rest));
    }
  }
  for (TaskRow& task : results.work.tasks) {
    const TaskFigure* joules = task.find(figure::joules);
    if (joules == nullptr || joules->mean.value == 0) {
      continue;
    }
    const TaskSplit& split = splits.at(task.task.condition);
    task.components = split.rows(joules->mean.value, results.campaign.alpha);
    split.warn(task.task.condition, results.warnings);
    if (!task.components.empty()) {
      warn_of_unexplained(task, joules->mean.value, model, results.warnings);
    }
  }
}

}  // namespace wattbench
