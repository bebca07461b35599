#include "analysis/power-model/regression.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/nonnegative.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A waking baseline counts as this many groups, because it is the only direct measure of what waking costs.
constexpr double baseline_weight = 25;
/// This ridge only keeps the equations solvable when columns repeat each other.
constexpr double least_ridge = 1e-11;
/// The penalty on a change of slope, for each squared expected error.
constexpr double smoothing = 0.3;
/// The penalty on uneven shares of a device's cost, for each squared expected error, and the most that it is.
constexpr double sharing_strength = 400;
constexpr double most_sharing = 0.15;
/// The groups beside an idle baseline are usually synthetic loads, which are less like the work to come.
constexpr double most_sharing_of_loads = 0.3;
/// Huber's loss turns from squares to absolute values at this many mean errors, which is the usual 1.345
/// standard deviations of normal errors.
constexpr double huber_limit = 1.7;
constexpr int huber_rounds = 6;

/// A run of neighbouring columns.
struct ColumnRun {
  Index first = 0;
  Index count = 0;
};

/// Penalises each change of slope. A curve is expected to bend about as much between 2 and 4 % of its range
/// as between 40 and 80 %.
void add_bend_penalty(MatrixXd& penalty, Index first, const std::vector<double>& knots, double strength) {
  for (std::size_t knot = 1; knot + 1 < knots.size(); ++knot) {
    const double middle_before = (knots[knot - 1] + knots[knot]) / 2 - knots.front();
    const double middle_after = (knots[knot] + knots[knot + 1]) / 2 - knots.front();
    const double weight = strength / std::log(middle_after / middle_before);
    const Index after = first + static_cast<Index>(knot);
    penalty(after, after) += weight;
    penalty(after - 1, after - 1) += weight;
    penalty(after - 1, after) -= weight;
    penalty(after, after - 1) -= weight;
  }
}

/// Penalises the spread of the watts of a device's terms about their mean. This is a ridge penalty that
/// leaves a lone term alone. `covariance` is the Gram matrix, without the part that an intercept explains.
void add_sharing_penalty(MatrixXd& penalty, const MatrixXd& covariance, const std::vector<ColumnRun>& terms,
                         double strength) {
  for (const ColumnRun& left : terms) {
    for (const ColumnRun& right : terms) {
      const double factor = (left.first == right.first ? 1 : 0) - 1 / static_cast<double>(terms.size());
      penalty.block(left.first, right.first, left.count, right.count) +=
          strength * factor * covariance.block(left.first, right.first, left.count, right.count);
    }
  }
}

ModelTerm term_with_slopes(const TermForm& form, const VectorXd& watts_over_range) {
  const std::vector<double>& knots = form.knots;
  const double range = knots.back() - knots.front();
  ModelTerm term{form.inputs, form.component, {{knots.front(), 0}}};
  for (std::size_t knot = 1; knot < knots.size(); ++knot) {
    const double rise_w =
        watts_over_range[static_cast<Index>(knot) - 1] * (knots[knot] - knots[knot - 1]) / range;
    term.curve.push_back({knots[knot], term.curve.back().watts + rise_w});
  }
  if (form.is_step) {
    term.curve.push_back({knots.back() + range, term.curve.back().watts});
  }
  return term;
}

}  // namespace

/// The columns of one choice of terms.
struct Regression::Problem {
  MatrixXd design;
  Equations equations;
  MatrixXd penalty;
  /// Has a column for each device, each other term and the intercept, with a 1 for each of its unknowns. It
  /// is empty if no terms share a device.
  MatrixXd parts;
};

Regression::Regression(const FitData& data, std::vector<TermForm> forms, bool is_plain)
    : data_(data),
      forms_(std::move(forms)),
      is_plain_(is_plain),
      first_columns_{data.idle ? 0 : 1},
      first_rows_{0} {
  for (const TermForm& form : forms_) {
    first_columns_.push_back(first_columns_.back() + std::ssize(form.knots) - 1);
  }
  for (const RowGroup& group : data.groups) {
    first_rows_.push_back(first_rows_.back() + std::ssize(group.rows));
  }
  if (!is_plain) {
    typical_w_ =
        std::exp(mean_by(data.groups, [](const RowGroup& group) { return std::log(group.mean_w()); }));
  }
  design_ = MatrixXd::Ones(first_rows_.back(), first_columns_.back());
  targets_.resize(first_rows_.back());
  weights_.resize(first_rows_.back());
  Index index = 0;
  for (const RowGroup& group : data.groups) {
    const double group_weight = group.kind == GroupKind::waking ? baseline_weight : 1;
    for (const TrainingRow* row : group.rows) {
      fill_row(index++, *row, std::sqrt(group_weight / static_cast<double>(group.rows.size())));
    }
  }
}

void Regression::fill_row(Index index, const TrainingRow& row, double weight) {
  for (std::size_t term = 0; term < forms_.size(); ++term) {
    const TermForm& form = forms_[term];
    const std::vector<double>& knots = form.knots;
    const double input = product_of(form.inputs, row.inputs);
    for (std::size_t knot = 0; knot + 1 < knots.size(); ++knot) {
      const bool is_open = knot + 2 == knots.size() && !form.is_step;
      const double covered =
          std::max(0.0, (is_open ? input : std::min(input, knots[knot + 1])) - knots[knot]);
      design_(index, first_columns_[term] + static_cast<Index>(knot)) =
          covered / (knots.back() - knots.front());
    }
  }
  const double unit_w = is_plain_ ? 1 : row.watts;
  weights_[index] = weight;
  design_.row(index) *= weight * typical_w_ / unit_w;
  targets_[index] = weight * (row.watts - (data_.idle ? data_.idle->watts : 0)) / unit_w;
}

Regression::Problem Regression::problem_of(const TermChoice& choice, CostSharing sharing) const {
  std::vector<Index> columns(data_.idle ? 0 : 1, 0);
  std::vector<ColumnRun> runs;
  for (const std::size_t term : choice) {
    runs.push_back({std::ssize(columns), first_columns_[term + 1] - first_columns_[term]});
    columns.resize(columns.size() + static_cast<std::size_t>(runs.back().count));
    std::iota(columns.begin() + runs.back().first, columns.end(), first_columns_[term]);
  }
  const Index size = std::ssize(columns);
  Problem problem{.design = design_(Eigen::all, columns),
                  .penalty = least_ridge * MatrixXd::Identity(size, size)};
  problem.equations = {problem.design.transpose() * problem.design, problem.design.transpose() * targets_};

  const double variance = expected_error_ * expected_error_;
  std::map<std::string, std::vector<ColumnRun>> devices;
  std::vector<std::vector<ColumnRun>> parts(data_.idle ? 0 : 1, {ColumnRun{0, 1}});
  for (std::size_t index = 0; index < choice.size(); ++index) {
    const TermForm& form = forms_[choice[index]];
    add_bend_penalty(problem.penalty, runs[index].first, form.knots, smoothing * variance);
    (form.device.empty() ? parts.emplace_back() : devices[form.device]).push_back(runs[index]);
  }
  if (sharing == CostSharing::off ||
      std::ranges::all_of(devices, [](const auto& device) { return device.second.size() == 1; })) {
    return problem;
  }
  MatrixXd covariance = problem.equations.gram;
  if (!data_.idle) {
    covariance -= problem.equations.gram.col(0) * problem.equations.gram.row(0) / covariance(0, 0);
  }
  for (const auto& [name, terms] : devices) {
    add_sharing_penalty(
        problem.penalty, covariance, terms,
        std::min(data_.idle ? most_sharing_of_loads : most_sharing, sharing_strength * variance));
    parts.push_back(terms);
  }
  problem.parts = MatrixXd::Zero(size, std::ssize(parts));
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const ColumnRun& run : parts[part]) {
      problem.parts.col(static_cast<Index>(part)).segment(run.first, run.count).setOnes();
    }
  }
  return problem;
}

VectorXd Regression::solve(const Problem& problem, const Equations& equations, const VectorXd& guess) const {
  VectorXd unknowns = solve_nonnegative(equations.gram + problem.penalty, equations.moments, guess,
                                        is_plain_ ? guess.size() : 0);
  if (problem.parts.size() == 0) {
    return unknowns;
  }
  // The penalty is there to share a device's cost, not to lower it. So each part is scaled back to the size
  // that fits best, as the elastic net does (Zou and Hastie, 2005).
  const MatrixXd shapes = unknowns.asDiagonal() * problem.parts;
  MatrixXd gram = shapes.transpose() * (equations.gram * shapes);
  gram.diagonal().array() += least_ridge;
  const VectorXd moments = shapes.transpose() * equations.moments;
  return shapes * solve_nonnegative(gram, moments, moments);
}

double Regression::group_error(const VectorXd& residuals, std::size_t group) const {
  const Index first = first_rows_[group];
  const Index count = first_rows_[group + 1] - first;
  return residuals.segment(first, count).lpNorm<1>() / (weights_[first] * static_cast<double>(count));
}

VectorXd Regression::fitted_errors(const TermChoice& choice) const {
  const Problem problem = problem_of(choice);
  const VectorXd residuals =
      problem.design * solve(problem, problem.equations, problem.equations.moments) - targets_;
  VectorXd errors(std::ssize(data_.groups));
  for (std::size_t group = 0; group < data_.groups.size(); ++group) {
    errors[static_cast<Index>(group)] = group_error(residuals, group);
  }
  return errors;
}

double Regression::held_out_error(const TermChoice& choice, CostSharing sharing) const {
  const Problem problem = problem_of(choice, sharing);
  const VectorXd whole = solve(problem, problem.equations, problem.equations.moments);
  VectorXd residuals(targets_.size());
  std::vector<double> errors;
  for (const std::vector<std::size_t>& fold : folds_of(data_.groups)) {
    Equations without = problem.equations;
    for (const std::size_t group : fold) {
      const MatrixXd rows =
          problem.design.middleRows(first_rows_[group], first_rows_[group + 1] - first_rows_[group]);
      without.gram.noalias() -= rows.transpose() * rows;
      without.moments -= rows.transpose() * targets_.segment(first_rows_[group], rows.rows());
    }
    residuals = problem.design * solve(problem, without, whole) - targets_;
    for (const std::size_t group : fold) {
      errors.push_back(group_error(residuals, group));
    }
  }
  return errors.empty() ? 0 : mean_of(errors);
}

VectorXd Regression::solve_robustly(const Problem& problem) const {
  VectorXd unknowns = solve(problem, problem.equations, problem.equations.moments);
  for (int round = 0; round < huber_rounds; ++round) {
    const VectorXd residuals = problem.design * unknowns - targets_;
    double limit = least_ridge;
    for (std::size_t group = 0; group < data_.groups.size(); ++group) {
      limit += huber_limit * group_error(residuals, group) / static_cast<double>(data_.groups.size());
    }
    const VectorXd trust = limit / residuals.cwiseAbs().cwiseQuotient(weights_).cwiseMax(limit).array();
    const MatrixXd trusted = trust.asDiagonal() * problem.design;
    unknowns =
        solve(problem, {trusted.transpose() * problem.design, trusted.transpose() * targets_}, unknowns);
  }
  return unknowns;
}

PowerModel Regression::model(const TermChoice& choice) const {
  const Problem problem = problem_of(choice);
  const VectorXd watts =
      typical_w_ *
      (is_plain_ ? solve(problem, problem.equations, problem.equations.moments) : solve_robustly(problem));
  PowerModel model{.idle_w = data_.idle ? data_.idle->watts : watts[0]};
  Index first = first_columns_.front();
  for (const std::size_t term : choice) {
    const Index count = first_columns_[term + 1] - first_columns_[term];
    model.terms.push_back(term_with_slopes(forms_[term], watts.segment(first, count)));
    first += count;
  }
  return model;
}

PowerModel fit_through(std::vector<TrainingRow> rows, double idle_w, const std::vector<TermForm>& forms) {
  FitData data{.idle = TrainingRow{.watts = idle_w}};
  for (TrainingRow& row : rows) {
    for (const TermForm& form : forms) {
      for (const std::string& input : form.inputs) {
        row.inputs.try_emplace(input, 0);
      }
    }
    data.groups.push_back({.name = row.group, .rows = {&row}});
  }
  TermChoice all(forms.size());
  std::iota(all.begin(), all.end(), 0);
  return Regression(data, forms, true).model(all);
}

}  // namespace wattbench
