#include "analysis/power-model/model_error.hpp"

#include <algorithm>
#include <cmath>

namespace wattbench {
namespace {

/// A stated error of 100 % would leave the true value no upper limit.
constexpr double largest_error_share = 0.99;

/// Returns the stated error of a task's result, in its own unit. It is zero for a result that needs no watts.
ModelError stated_error_of(const TaskFigure& result, const TaskRow& row, double error_share) {
  const double value = result.mean.value;
  if (result.name == figure::joules_above_idle) {
    const double joules = row.find(figure::joules)->mean.value;
    return ModelError::of(joules, error_share) - ModelError::of(joules - value, error_share);
  }
  if (result.name == figure::efficiency) {
    // The joules are the divisor, so this range is symmetrical.
    const double share = std::min(error_share, largest_error_share);
    return ModelError{share, share} * value;
  }
  const bool needs_watts = result.name == figure::watts || result.name == figure::joules;
  return needs_watts ? ModelError::of(value, error_share) : ModelError{};
}

/// Returns the error of the logarithm of a task's result, unless its true value may be zero.
std::optional<ModelError> log_error_of(const std::string& name, const TaskRow& row, double error_share) {
  const TaskFigure& result = *row.find(name);
  const ModelError error = stated_error_of(result, row, error_share);
  if (error.above == 0) {
    return ModelError{};
  }
  const ModelError relative = error * (1 / result.mean.value);
  return relative.below < 1
             ? std::optional(ModelError{-std::log1p(-relative.below), std::log1p(relative.above)})
             : std::nullopt;
}

void include_in_ratio(TaskFigure& result, const TaskRow& row, const TaskRow& against, double error_share) {
  const auto own = log_error_of(result.name, row, error_share);
  const auto other = log_error_of(result.name, against, error_share);
  if (!own || !other) {
    result.ratio.reset();
  } else if (std::optional<Interval>& interval = result.ratio->interval) {
    const ModelError log_error = *own - *other;
    interval =
        Interval{interval->low / std::exp(log_error.below), interval->high * std::exp(log_error.above)};
  }
}

}  // namespace

ModelError ModelError::of(double estimate, double error_share) {
  const double share = std::min(error_share, largest_error_share);
  return ModelError{share / (1 + share), share / (1 - share)} * estimate;
}

ModelError ModelError::operator*(double factor) const {
  return factor < 0 ? ModelError{-factor * above, -factor * below}
                    : ModelError{factor * below, factor * above};
}

ModelError ModelError::operator+(const ModelError& other) const {
  return {std::hypot(below, other.below), std::hypot(above, other.above)};
}

std::optional<Interval> widened_by(const std::optional<Interval>& interval, ModelError error) {
  return interval ? std::optional(Interval{interval->low - error.below, interval->high + error.above})
                  : std::nullopt;
}

ModelError model_error_w(const Results& results, const ProfileRow& row, const ProfileRow* baseline) {
  return ModelError::of(row.watts, results.model_error()) -
         ModelError::of(baseline != nullptr ? baseline->watts : 0, results.model_error());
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
