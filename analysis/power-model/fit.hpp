#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// Fits rising curves to the rows, and keeps a term only if it lowers the error on whole groups that are held
/// out. The groups `idle`, `awake` and `awake.gpu` are baselines, which give the idle power and the cost of
/// waking. The caller fills in what the model says about its machine and meter. Throws InputError if there
/// are too few groups, or a row's watts are not above zero.
PowerModel fit_power_model(std::span<const TrainingRow> rows);

/// How well a model gave the watts of one group of rows.
struct GroupError {
  std::string group;
  std::size_t rows = 0;
  /// These are means over the rows.
  double measured_w = 0;
  double predicted_w = 0;
  /// The mean over the rows of |predicted - measured| / measured.
  double error = 0;
};

/// Applies a model to each group, in the order of their first rows. The rows must lack none of its inputs.
std::vector<GroupError> group_errors(const PowerModel& model, std::span<const TrainingRow> rows);

/// Predicts each group from a model whose terms were chosen and fitted without it. It throws as
/// `fit_power_model` does.
std::vector<GroupError> held_out_errors(std::span<const TrainingRow> rows);

}  // namespace wattbench
