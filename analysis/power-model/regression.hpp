#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/power-model/fit_data.hpp"
#include "analysis/power-model/term_form.hpp"

namespace wattbench {

/// The indices of some of a regression's forms.
using TermChoice = std::vector<std::size_t>;

/// Whether a fit favours even shares of a device's cost among its terms.
enum class CostSharing : std::uint8_t { on, off };

/// Fits any choice of some terms to the same rows. The unknowns are the slopes of the curves' segments, and
/// the idle power if no group shows it.
class Regression {
 public:
  /// With `is_plain`, the errors are in watts and the slopes may be negative. Otherwise the errors are shares
  /// of the measured watts, and the curves rise. The data must outlive this object.
  Regression(const FitData& data, std::vector<TermForm> forms, bool is_plain = false);

  /// Says how far a group's watts typically are from the best model's, as a share. The larger this is, the
  /// straighter the curves are kept, and the more evenly a device's cost is shared among its terms.
  void expect_error(double share) { expected_error_ = share; }

  /// The mean relative error of each group, in a fit to all the groups.
  [[nodiscard]] Eigen::VectorXd fitted_errors(const TermChoice& choice) const;
  /// The mean over the folds of the mean relative error, in a fit without that fold.
  [[nodiscard]] double held_out_error(const TermChoice& choice, CostSharing sharing = CostSharing::on) const;
  /// Fits the terms with Huber's loss, so that a few wild rows cannot bend the curves.
  [[nodiscard]] PowerModel model(const TermChoice& choice) const;

 private:
  /// The normal equations of a fit.
  struct Equations {
    Eigen::MatrixXd gram;
    Eigen::VectorXd moments;
  };
  struct Problem;

  void fill_row(Eigen::Index index, const TrainingRow& row, double weight);
  [[nodiscard]] Problem problem_of(const TermChoice& choice, CostSharing sharing = CostSharing::on) const;
  [[nodiscard]] Eigen::VectorXd solve(const Problem& problem, const Equations& equations,
                                      const Eigen::VectorXd& guess) const;
  [[nodiscard]] double group_error(const Eigen::VectorXd& residuals, std::size_t group) const;
  [[nodiscard]] Eigen::VectorXd solve_robustly(const Problem& problem) const;

  const FitData& data_;
  std::vector<TermForm> forms_;
  bool is_plain_;
  double expected_error_ = 0;
  /// The unknowns are in units of these watts, so that the penalties suit a machine of any size.
  double typical_w_ = 1;
  /// Where each form's columns start, and each group's rows. Both have a last entry for the end.
  std::vector<Eigen::Index> first_columns_;
  std::vector<Eigen::Index> first_rows_;
  /// The rows of `design_` and `targets_` have been multiplied by `weights_`.
  Eigen::MatrixXd design_;
  Eigen::VectorXd targets_;
  Eigen::VectorXd weights_;
};

}  // namespace wattbench
