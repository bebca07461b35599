#include "analysis/task_figures.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/analysis.hpp"
#include "analysis/coverage.hpp"
#include "analysis/energy_scan.hpp"
#include "analysis/statistics.hpp"
#include "analysis/task_runs.hpp"
#include "analysis/withholding.hpp"
#include "core/condition.hpp"
#include "core/quantity.hpp"
#include "core/task_metric_names.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

/// One figure of one task, in each block.
struct Series {
  std::string name;
  std::string unit;
  ByBlock values;
  /// How far the meter's rounding may have moved it.
  double rounding = 0;
};

class TaskSeries {
 public:
  TaskSeries(const TaskRuns& task, const Results& results)
      : idle_(results.find(std::string(idle_condition))) {
    if (task.values.is_stuck() || (idle_ != nullptr && idle_->rounding_w > 0)) {
      half_step_w_ = results.half_step_w();
    }
    for (const TaskRun& run : task.runs) {
      add_run(run);
    }
  }

  [[nodiscard]] const std::vector<Series>& all() const { return series_; }

  [[nodiscard]] const Series* find(std::string_view name) const {
    const auto found = std::ranges::find(series_, name, &Series::name);
    return found == series_.end() ? nullptr : &*found;
  }

 private:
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

Mean mean_with_interval(const Series& series) {
  Mean mean{mean_of(series.values)};
  if (const auto range = interval_95(values_of(series.values), series.rounding)) {
    mean.interval = {range->low_w, range->high_w};
  }
  return mean;
}

std::optional<Mean> ratio_between(const Series& series, const Series* against) {
  std::vector<Point> pairs;
  for (const auto& [block, value] : series.values) {
    if (against != nullptr && against->unit == series.unit && against->values.contains(block)) {
      pairs.push_back({against->values.at(block), value});
    }
  }
  const double denominator = pairs.empty() ? 0 : mean_by(pairs, &Point::x);
  if (denominator <= 0) {
    return std::nullopt;
  }
  Mean ratio = ratio_of_means(pairs);
  if (!ratio.interval && pairs.size() > 1) {
    // The denominator could be zero.
    return std::nullopt;
  }
  if (ratio.interval) {
    const double widening = (series.rounding + std::abs(ratio.value) * against->rounding) / denominator;
    ratio.interval = {ratio.interval->low - widening, ratio.interval->high + widening};
  }
  return ratio;
}

TaskRow row_of(const TaskName& name, const TaskRuns& task, const TaskSeries& own, const TaskSeries* against) {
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
    row.figures.push_back({series.name, series.unit, mean_with_interval(series),
                           ratio_between(series, against != nullptr ? against->find(series.name) : nullptr)});
  }
  return row;
}

void warn_about(const TaskRow& row, const TaskRuns& task, Results& results) {
  const std::string name = quote(row.task.condition);
  if (row.failed_runs > 0) {
    results.warnings.push_back(fmt::format("{} failed in {}, which gave no figure: {}.", name,
                                           count_of(row.failed_runs, "run"), row.failures.front()));
  }
  if (row.find(figure::watts) == nullptr) {
    return;
  }
  const Nanoseconds span = from_seconds(
      mean_by(task.runs, [](const TaskRun& run) { return to_seconds(run.phase->span.length()); }));
  if (span < std::max(results.meter.window, results.meter.period)) {
    results.warnings.push_back(fmt::format(
        "{} ran for {} at a time, which is less than one reading, so its joules are rough. Work with "
        "--prepare or a marked region is not repeated back to back; loop inside it for {} or more.",
        name, format_duration(span), format_duration(least_task_span(results.meter))));
  }
  constexpr double least_timed_share = 0.8;
  if (const double share = row.repeats * row.find(figure::seconds)->mean.value / to_seconds(span);
      share < least_timed_share) {
    results.warnings.push_back(fmt::format(
        "{} spent {:.0f} % of its phases between repeats. That time is left out of its joules, but "
        "its watts are the mean of both.",
        name, 100 * (1 - share)));
  }
}

}  // namespace

Results analyse_tasks(const Campaign& campaign, std::span<const TaskName> tasks,
                      std::span<const Phase> phases, PhaseChannel& channel) {
  std::vector<Phase> idle_phases;
  std::ranges::copy_if(phases, std::back_inserter(idle_phases),
                       [](const Phase& phase) { return phase.condition == idle_condition; });
  Results results = analyse(campaign, idle_phases, channel);
  std::map<std::string, TaskRuns> runs = read_task_runs(results, phases, channel);
  // A command names no processor.
  if (campaign.kind != CampaignKind::measure) {
    withhold_unsound_runs(Coverage(campaign, tasks), tasks, runs, results);
  }
  std::map<std::string, TaskSeries> series;
  for (const TaskName& task : tasks) {
    series.try_emplace(task.condition, runs[task.condition], results);
  }
  for (const TaskName& task : tasks) {
    const auto against = series.find(task.against);
    const TaskRuns& own = runs.at(task.condition);
    TaskRow& row = results.work.tasks.emplace_back(
        row_of(task, own, series.at(task.condition), against == series.end() ? nullptr : &against->second));
    if (const TaskFigure* joules = row.find(figure::joules); joules != nullptr && results.meter.accuracy) {
      row.meter_uncertainty_j = std::abs(joules->mean.value) * *results.meter.accuracy;
    }
    results.blocks = std::max(results.blocks, row.runs);
    warn_about(row, own, results);
  }
  return results;
}

}  // namespace wattbench
