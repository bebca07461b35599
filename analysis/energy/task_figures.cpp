#include "analysis/energy/task_figures.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/energy/coverage.hpp"
#include "analysis/energy/energy_scan.hpp"
#include "analysis/energy/settled_comparisons.hpp"
#include "analysis/energy/task_runs.hpp"
#include "analysis/phases/analysis.hpp"
#include "analysis/power-model/model_error.hpp"
#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/results/work_results.hpp"

namespace wattbench {
namespace {

/// One result of one task, with its value in each block.
struct Series {
  std::string name;
  std::string unit;
  ByBlock values;
  /// The most by which the meter's rounding may have moved the value.
  double rounding = 0;
  /// The factor by which the value may be wrong because the meter also saw work that was not timed.
  double untimed_factor = 1;
};

/// Below this share, the work between a task's repeats can move its watts by more than the usual spread.
constexpr double least_timed_share = 0.8;

/// Returns the share of a task's phases that its own timings account for.
double timed_share_of(const TaskRuns& task) {
  return mean_by(task.runs, [](const TaskRun& run) { return run.repeats() * run.seconds(); }) /
         mean_by(task.runs, [](const TaskRun& run) { return to_seconds(run.phase->span.length()); });
}

/// Widens an interval by a factor at each end.
Interval stretched(Interval interval, double factor) {
  return {std::min(interval.low / factor, interval.low * factor),
          std::max(interval.high / factor, interval.high * factor)};
}

class TaskSeries {
 public:
  TaskSeries(const TaskRuns& task, const Results& results)
      : idle_(results.find(std::string(idle_condition))) {
    if (task.values.is_stuck() || (idle_ != nullptr && idle_->rounding_w >= results.half_step_w())) {
      half_step_w_ = results.half_step_w();
    }
    for (const TaskRun& run : task.runs) {
      add_run(run);
    }
    if (find(figure::watts) != nullptr && timed_share_of(task) < least_timed_share) {
      allow_for_untimed_work(timed_share_of(task));
    }
  }

  [[nodiscard]] const std::vector<Series>& all() const { return series_; }

  [[nodiscard]] const Series* find(std::string_view name) const {
    const auto found = std::ranges::find(series_, name, &Series::name);
    return found == series_.end() ? nullptr : &*found;
  }

 private:
  /// The meter gives one mean for the timed and the untimed work. At the most, all of the power above idle
  /// belongs to the timed part.
  void allow_for_untimed_work(double timed_share) {
    const double watts = std::abs(mean_of(find(figure::watts)->values));
    const double above_idle_w = std::max(0.0, watts - (idle_ != nullptr ? std::abs(idle_->watts) : 0));
    const double power_factor = watts > 0 ? 1 + above_idle_w / watts * (1 / timed_share - 1) : 1;
    for (Series& series : series_) {
      if (series.name == figure::joules_above_idle) {
        series.untimed_factor = 1 / timed_share;
      } else if (series.name == figure::watts || series.name == figure::joules ||
                 series.name == figure::efficiency) {
        series.untimed_factor = power_factor;
      }
    }
  }

  void add_run(const TaskRun& run) {
    const int block = run.phase->block.value_or(0);
    const double seconds = run.seconds();
    const double rounding_w = half_step_w_ * run.covered_share;
    add(figure::seconds, "s", block, seconds);
    if (run.watts) {
      add(figure::watts, "W", block, *run.watts, rounding_w);
      add(figure::joules, "J", block, *run.watts * seconds, rounding_w * seconds);
    }
    if (run.watts && idle_ != nullptr && idle_->block_w.contains(block)) {
      add(figure::joules_above_idle, "J", block, (*run.watts - idle_->block_w.at(block)) * seconds,
          (rounding_w + idle_->rounding_w) * seconds);
    }
    for (const Metric& metric : run.phase->metrics) {
      if (metric.name != operations_metric) {
        add(metric.name, metric.unit, block, metric.value);
        continue;
      }
      add(figure::speed, metric.unit + "/s", block, metric.value / seconds);
      if (run.watts > 0) {
        const double per_joule = metric.value / (*run.watts * seconds);
        add(figure::efficiency, metric.unit + "/J", block, per_joule, per_joule * rounding_w / *run.watts);
      }
    }
  }

  void add(std::string_view name, const std::string& unit, int block, double value, double rounding = 0) {
    auto series = std::ranges::find(series_, name, &Series::name);
    if (series == series_.end()) {
      series = series_.insert(series, {std::string(name), unit});
    }
    series->values[block] = value;
    series->rounding = std::max(series->rounding, std::abs(rounding));
  }

  const ProfileRow* idle_;
  double half_step_w_ = 0;
  std::vector<Series> series_;
};

/// Energy above idle is a difference, and so is any metric of a program's own that was ever negative.
bool is_difference(const Series& series) {
  return series.name == figure::joules_above_idle || std::ranges::min(values_of(series.values)) < 0;
}

Mean mean_with_interval(const Series& series, double alpha) {
  const std::vector<double> values = values_of(series.values);
  Mean mean{mean_of(values)};
  if (series.name != figure::joules_above_idle) {
    mean.interval = interval_of_amount(values, series.rounding, alpha);
  } else if (const auto range = interval_95(values, series.rounding, alpha); range && has_width(*range)) {
    mean.interval = range;
  }
  if (mean.interval) {
    mean.interval = stretched(*mean.interval, series.untimed_factor);
  }
  return mean;
}

/// Returns the ratio of one task's result to another's. There is none unless both are clearly above zero.
std::optional<Mean> ratio_between(const Series& series, const Series* against, double alpha) {
  if (against == nullptr || against->unit != series.unit) {
    return std::nullopt;
  }
  std::vector<Point> pairs;
  for (const auto& [block, value] : series.values) {
    if (against->values.contains(block)) {
      pairs.push_back({against->values.at(block), value});
    }
  }
  if (pairs.empty()) {
    return std::nullopt;
  }
  const Point mean{mean_by(pairs, &Point::x), mean_by(pairs, &Point::y)};
  if (mean.x <= against->rounding || mean.y <= series.rounding) {
    return std::nullopt;
  }
  Mean ratio = ratio_of_means(pairs, alpha);
  if (pairs.size() == 1) {
    return ratio;
  }
  const double widening = (series.rounding + ratio.value * against->rounding) / mean.x;
  if (ratio.interval && ratio.interval->low > widening) {
    ratio.interval = {ratio.interval->low - widening, ratio.interval->high + widening};
  } else if (is_difference(series) || is_difference(*against)) {
    return std::nullopt;
  } else {
    const auto [low, high] = ratio_of_amounts(pairs, alpha).interval.value();
    ratio.interval = {low * (1 - series.rounding / mean.y) / (1 + against->rounding / mean.x),
                      high * (1 + series.rounding / mean.y) / (1 - against->rounding / mean.x)};
  }
  ratio.interval = stretched(*ratio.interval, series.untimed_factor * against->untimed_factor);
  if (!has_width(*ratio.interval)) {
    ratio.interval.reset();
  }
  return ratio;
}

/// Work that is far shorter than a reading can come out with negative joules, when the meter's noise exceeds
/// them. Such a task keeps its time, and loses its energy in every run, because keeping only the positive
/// runs would bias the mean.
void withhold_energy_lost_in_noise(const TaskName& name, TaskRuns& task, Results& results) {
  std::vector<PhaseEnergy>& energies = results.work.phases;
  const auto has_wrong_sign = [&](const TaskRun& run) {
    const auto energy = std::ranges::lower_bound(energies, run.phase->id, {}, &PhaseEnergy::phase_id);
    return run.watts && energy != energies.end() && energy->joules * (energy->before_w + energy->after_w) < 0;
  };
  if (std::ranges::none_of(task.runs, has_wrong_sign)) {
    return;
  }
  for (TaskRun& run : task.runs) {
    run.watts.reset();
    std::erase_if(energies, [&](const PhaseEnergy& energy) { return energy.phase_id == run.phase->id; });
  }
  results.warnings.push_back({WarningCode::energy_below_noise,
                              {name.condition},
                              {{"least_s", to_seconds(least_task_span(results.meter))}}});
}

TaskRow row_of(const TaskName& name, const TaskRuns& task, const TaskSeries& own, const TaskSeries* against,
               double alpha) {
  TaskRow row{.task = name,
              .runs = task.runs.size(),
              .repeats = task.runs.empty() ? 0 : mean_by(task.runs, &TaskRun::repeats),
              .failed_runs = task.failures.size()};
  for (const std::string& failure : task.failures) {
    if (std::ranges::count(row.failures, failure) == 0) {
      row.failures.push_back(failure);
    }
  }
  for (const Series& series : own.all()) {
    row.figures.push_back(
        {series.name, series.unit, mean_with_interval(series, alpha),
         ratio_between(series, against != nullptr ? against->find(series.name) : nullptr, alpha)});
  }
  return row;
}

void warn_about(const TaskRow& row, const TaskRuns& task, Results& results) {
  const std::string& name = row.task.condition;
  if (row.failed_runs > 0) {
    results.warnings.push_back(
        {WarningCode::task_failed,
         {name},
         {{"run_count", std::ssize(task.failures)}, {"reason", row.failures.front()}}});
  }
  if (row.find(figure::watts) == nullptr) {
    return;
  }
  const Nanoseconds span = from_seconds(
      mean_by(task.runs, [](const TaskRun& run) { return to_seconds(run.phase->span.length()); }));
  if (span < std::max(results.meter.window, results.meter.period)) {
    results.warnings.push_back(
        {WarningCode::task_too_short,
         {name},
         {{"duration_s", to_seconds(span)}, {"least_s", to_seconds(least_task_span(results.meter))}}});
  }
  if (const double share = timed_share_of(task); share < least_timed_share) {
    results.warnings.push_back({WarningCode::untimed_work, {name}, {{"untimed_share", 1 - share}}});
  }
}

/// Estimates how many more runs would settle each task's time and energy.
void add_runs_to_settle(Results& results, const std::map<std::string, TaskSeries>& series) {
  std::map<std::string, std::vector<TaskRow*>> groups;
  for (TaskRow& row : results.work.tasks) {
    std::vector<TaskRow*>& group = groups[row.task.group()];
    group.insert(row.task.against.empty() ? group.begin() : group.end(), &row);
  }
  for (const auto& [reference, rows] : groups) {
    for (const std::string_view name : {figure::seconds, figure::joules}) {
      std::vector<ByBlock> values(rows.size());
      std::ranges::transform(rows, values.begin(), [&](const TaskRow* row) {
        const Series* found = series.at(row->task.condition).find(name);
        // A task that mostly fails must not keep the others running.
        return found != nullptr && row->failed_runs <= row->runs ? found->values : ByBlock{};
      });
      const std::vector<std::size_t> runs = runs_to_settle(values, results.campaign.alpha);
      for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index]->more_runs = std::max(rows[index]->more_runs, runs[index]);
      }
    }
  }
}

}  // namespace

Results analyse_tasks(const Campaign& campaign, std::span<const TaskName> tasks,
                      std::span<const Phase> phases, PhaseChannel& channel) {
  std::vector<Phase> idle_phases;
  std::ranges::copy_if(phases, std::back_inserter(idle_phases),
                       [](const Phase& phase) { return phase.condition.is_idle(); });
  Results results = analyse(campaign, idle_phases, channel);
  std::map<std::string, TaskRuns> runs = read_task_runs(results, phases, channel);
  if (campaign.traits().names_processors) {
    withhold_unsound_runs(Coverage(campaign, tasks), tasks, runs, results);
  }
  std::map<std::string, TaskSeries> series;
  for (const TaskName& task : tasks) {
    withhold_energy_lost_in_noise(task, runs[task.condition], results);
    series.try_emplace(task.condition, runs[task.condition], results);
  }
  for (const TaskName& task : tasks) {
    const auto against = series.find(task.against);
    const TaskRuns& own = runs.at(task.condition);
    TaskRow& row = results.work.tasks.emplace_back(
        row_of(task, own, series.at(task.condition), against == series.end() ? nullptr : &against->second,
               campaign.alpha));
    if (const TaskFigure* joules = row.find(figure::joules); joules != nullptr && results.meter.accuracy) {
      row.meter_uncertainty_j = std::abs(joules->mean.value) * *results.meter.accuracy;
    }
    results.blocks = std::max(results.blocks, row.runs);
    warn_about(row, own, results);
  }
  add_runs_to_settle(results, series);
  include_model_error_in_tasks(results);
  return results;
}

}  // namespace wattbench
