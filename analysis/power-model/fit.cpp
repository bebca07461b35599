#include "analysis/power-model/fit.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/fit_data.hpp"
#include "analysis/power-model/selection.hpp"
#include "analysis/stats/statistics.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// One group is held out to find the error, and the terms are chosen by holding out each of the others.
constexpr std::size_t fewest_groups = 3;
constexpr std::size_t fewest_workloads = 2;

/// The share of workloads that the stated error is to cover.
constexpr double stated_coverage = 0.9;
/// A real program can spend more or less than the loads of a fit on the same count of activity, because
/// counters see neither its data nor all that it does. The stated error allows for this share of the watts
/// that come from counters, and this share of those that come from a sensor.
constexpr double counter_allowance = 0.25;
constexpr double sensor_allowance = 0.05;

/// A model of such a machine would call the other programs' watts idle, and would not know what the CPU
/// costs.
void refuse_busy_idle(const FitData& data) {
  const auto seen = data.seen.find("cpu.busy_threads");
  if (!data.idle || seen == data.seen.end()) {
    return;
  }
  if (const double threads = data.idle->inputs.at(seen->first);
      threads > std::max(1.0, seen->second.high) / 2) {
    throw InputError(
        "{:.1f} threads were busy while the machine should have been idle, and at most {:.1f} under load. "
        "Stop the "
        "other programs, and measure again",
        threads, seen->second.high);
  }
}

FitData checked_fit_data(std::span<const TrainingRow> rows) {
  for (const TrainingRow& row : rows) {
    if (!std::isfinite(row.watts) || row.watts <= 0) {
      throw InputError("a model needs watts above zero, and {} has {:g} W", quote(row.group), row.watts);
    }
  }
  FitData data = fit_data_of(group_rows(rows));
  if (data.groups.size() < fewest_groups) {
    throw InputError(
        "too few groups: a model is tested on whole groups that are left out, so it needs at least {}, and "
        "here there {}",
        fewest_groups, data.groups.size() == 1 ? "is 1" : fmt::format("are {}", data.groups.size()));
  }
  if (folds_of(data.groups).size() < fewest_workloads) {
    throw InputError("too few groups: a model needs at least {} that are not baselines", fewest_workloads);
  }
  if (data.seen.empty()) {
    throw InputError("a model needs at least one input that has a number in nearly every row");
  }
  refuse_busy_idle(data);
  return data;
}

GroupError error_of_group(const PowerModel& model, const RowGroup& group) {
  GroupError result{.group = group.name, .rows = group.rows.size(), .measured_w = group.mean_w()};
  for (const TrainingRow* row : group.rows) {
    const double watts = estimate_power(model, row->inputs).watts;
    result.predicted_w += watts / static_cast<double>(result.rows);
    result.error += std::abs(watts / row->watts - 1) / static_cast<double>(result.rows);
  }
  return result;
}

/// The whole fit is made again without these groups, so that they have no say in the choice of terms either.
void add_errors_without(const FitData& data, const std::vector<std::size_t>& fold,
                        std::vector<GroupError>& errors) {
  const PowerModel model = choose_and_fit(data.without(fold));
  for (const std::size_t group : fold) {
    errors.push_back(error_of_group(model, data.groups[group]));
  }
}

/// The allowance for real programs, as a share of the watts of a group.
double allowance_for(const PowerModel& model, const RowGroup& group) {
  return mean_by(group.rows, [&](const TrainingRow* row) {
    const PowerEstimate estimate = estimate_power(model, row->inputs);
    double allowance_w = 0;
    for (std::size_t index = 0; index < model.terms.size(); ++index) {
      const ModelTerm& term = model.terms[index];
      if (term.component != breakdown_row::waking) {
        const bool is_sensor = counter_info(term.inputs.front()).role == CounterRole::power;
        allowance_w += estimate.term_w[index] * (is_sensor ? sensor_allowance : counter_allowance);
      }
    }
    return allowance_w / row->watts;
  });
}

/// The smallest of the values that the stated share of them does not exceed.
double covering_value(std::vector<double> values) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(std::ceil(stated_coverage * static_cast<double>(values.size()))) -
                1];
}

}  // namespace

PowerModel fit_power_model(std::span<const TrainingRow> rows) {
  const FitData data = checked_fit_data(rows);
  PowerModel model = choose_and_fit(data);
  std::ranges::transform(data.groups, std::back_inserter(model.groups), &RowGroup::name);

  std::vector<GroupError> held_out;
  std::vector<double> allowances;
  for (const std::vector<std::size_t>& fold : folds_of(data.groups)) {
    add_errors_without(data, fold, held_out);
    for (const std::size_t group : fold) {
      allowances.push_back(allowance_for(model, data.groups[group]));
    }
  }
  const GroupError& worst = *std::ranges::max_element(held_out, {}, &GroupError::error);
  model.mean_error = mean_by(held_out, &GroupError::error);
  model.worst_error = worst.error;
  model.worst_group = worst.group;
  std::vector<double> errors;
  std::ranges::transform(held_out, std::back_inserter(errors), &GroupError::error);
  model.stated_error = std::hypot(covering_value(errors), covering_value(allowances));
  return model;
}

std::vector<GroupError> group_errors(const PowerModel& model, std::span<const TrainingRow> rows) {
  std::vector<GroupError> errors;
  for (const RowGroup& group : group_rows(rows)) {
    errors.push_back(error_of_group(model, group));
  }
  return errors;
}

std::vector<GroupError> held_out_errors(std::span<const TrainingRow> rows) {
  const FitData data = checked_fit_data(rows);
  std::vector<GroupError> errors;
  for (std::size_t group = 0; group < data.groups.size(); ++group) {
    add_errors_without(data, {group}, errors);
  }
  return errors;
}

}  // namespace wattbench
