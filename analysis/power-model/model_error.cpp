#include "analysis/power-model/model_error.hpp"

#include <algorithm>
#include <cmath>

namespace wattbench {
namespace {

/// Returns the stated error of a task's result, in its own unit. It is zero for a result that needs no watts.
double stated_error_of(const TaskFigure& result, const TaskRow& row, double error_share) {
  const double value = std::abs(result.mean.value);
  if (result.name == figure::joules_above_idle) {
    const double joules = row.find(figure::joules)->mean.value;
    return error_share * std::hypot(joules, joules - result.mean.value);
  }
  const bool needs_watts =
      result.name == figure::watts || result.name == figure::joules || result.name == figure::efficiency;
  return needs_watts ? error_share * value : 0;
}

void include_in_ratio(TaskFigure& result, const TaskRow& row, const TaskRow& against, double error_share) {
  const auto relative_error_in = [&](const TaskRow& task) {
    const TaskFigure& term = *task.find(result.name);
    const double error = stated_error_of(term, task, error_share);
    return error > 0 ? error / std::abs(term.mean.value) : 0;
  };
  const double own = relative_error_in(row);
  const double other = relative_error_in(against);
  if (std::max(own, other) >= 1) {
    result.ratio.reset();
  } else if (std::optional<Interval>& interval = result.ratio->interval) {
    const double log_error = std::hypot(std::log1p(-own), std::log1p(-other));
    interval = Interval{interval->low / std::exp(log_error), interval->high * std::exp(log_error)};
  }
}

}  // namespace

std::optional<Interval> widened_by(const std::optional<Interval>& interval, double error) {
  return interval ? std::optional(Interval{interval->low - error, interval->high + error}) : std::nullopt;
}

double model_error_w(const Results& results, const ProfileRow& row, const ProfileRow* baseline) {
  return results.model_error() * std::hypot(row.watts, baseline != nullptr ? baseline->watts : 0);
}

void include_model_error_in_profile(Results& results) {
  const ProfileRow* baseline = results.find(results.campaign.baseline);
  for (ProfileRow& row : results.profile) {
    row.interval = widened_by(row.interval, model_error_w(results, row));
    if (&row != baseline) {
      row.rise_interval = widened_by(row.rise_interval, model_error_w(results, row, baseline));
    }
  }
}

void include_model_error_in_tasks(Results& results) {
  const double error_share = results.model_error();
  if (error_share == 0) {
    return;
  }
  std::vector<TaskRow>& rows = results.work.tasks;
  for (TaskRow& row : rows) {
    const auto against =
        std::ranges::find(rows, row.task.against, [](const TaskRow& other) { return other.task.condition; });
    for (TaskFigure& result : row.figures) {
      result.mean.interval = widened_by(result.mean.interval, stated_error_of(result, row, error_share));
      if (result.ratio) {
        include_in_ratio(result, row, *against, error_share);
      }
    }
  }
}

}  // namespace wattbench
