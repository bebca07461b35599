#include "analysis/power-model/fit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/nonnegative.hpp"
#include "base/text/error.hpp"

namespace wattbench {
namespace {

/// Fits one line for each input that all the rows have.
PowerModel fit_lines(const std::vector<TrainingRow>& rows) {
  PowerModel model;
  for (const auto& [name, first] : rows.front().inputs) {
    if (std::ranges::all_of(rows,
                            [&key = name](const TrainingRow& row) { return row.inputs.contains(key); })) {
      Interval& seen = model.seen[name] = {first, first};
      for (const TrainingRow& row : rows) {
        seen.include(row.inputs.at(name));
      }
      const CounterInfo info = counter_info(name);
      if (seen.high > std::max(0.0, seen.low) && info.role != CounterRole::clock) {
        const std::string component = info.component.empty() ? name : info.component;
        model.terms.push_back(
            {{name},
             info.role == CounterRole::awake ? std::string(breakdown_row::waking) : component,
             {{0, 0}, {seen.high, 0}}});
      }
    }
  }
  const Eigen::Index size = std::ssize(model.terms) + 1;
  Eigen::MatrixXd gram = 1e-12 * Eigen::MatrixXd::Identity(size, size);
  Eigen::VectorXd moments = Eigen::VectorXd::Zero(size);
  for (const TrainingRow& row : rows) {
    Eigen::VectorXd factors = Eigen::VectorXd::Constant(size, 1 / row.watts);
    Eigen::Index column = 1;
    for (const ModelTerm& term : model.terms) {
      factors[column++] *= product_of(term.inputs, row.inputs) / term.curve.back().input;
    }
    gram += factors * factors.transpose();
    moments += factors;
  }
  const Eigen::VectorXd watts = solve_nonnegative(gram, moments, moments);
  model.idle_w = watts[0];
  Eigen::Index column = 1;
  for (ModelTerm& term : model.terms) {
    term.curve.back().watts = watts[column++];
  }
  std::erase_if(model.terms, [](const ModelTerm& term) { return term.curve.back().watts == 0; });
  return model;
}

}  // namespace

PowerModel fit_power_model(std::span<const TrainingRow> rows) {
  std::set<std::string> groups;
  for (const TrainingRow& row : rows) {
    groups.insert(row.group);
  }
  if (groups.size() < 3) {
    throw InputError("a model needs at least 3 groups of rows, and there are only {}", groups.size());
  }
  PowerModel model = fit_lines({rows.begin(), rows.end()});
  model.groups.assign(groups.begin(), groups.end());
  for (const std::string& group : groups) {
    std::vector<TrainingRow> others(rows.begin(), rows.end());
    const auto count = std::erase_if(others, [&](const TrainingRow& row) { return row.group == group; });
    const PowerModel without = fit_lines(others);
    double error = 0;
    for (const TrainingRow& row : rows) {
      if (row.group == group && missing_inputs(without, row.inputs).empty()) {
        error +=
            std::abs(estimate_power(without, row.inputs).watts / row.watts - 1) / static_cast<double>(count);
      }
    }
    model.mean_error += error / static_cast<double>(groups.size());
    model.worst_error = std::max(model.worst_error, error);
  }
  model.stated_error = model.worst_error;
  return model;
}

}  // namespace wattbench
