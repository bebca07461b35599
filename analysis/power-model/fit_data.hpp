#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// The baselines, `idle` and `waking`, do no work. They anchor a fit, so the fitter never holds them out.
enum class GroupKind : std::uint8_t { workload, idle, waking };

/// The rows of one group. They belong to the caller.
struct RowGroup {
  std::string name;
  std::vector<const TrainingRow*> rows;
  GroupKind kind = GroupKind::workload;

  [[nodiscard]] double mean_w() const;
  /// The mean of the product of these inputs.
  [[nodiscard]] double mean_of(const std::vector<std::string>& inputs) const;
};

using RowGroups = std::vector<RowGroup>;

/// Returns the groups in the order of their first rows.
RowGroups group_rows(std::span<const TrainingRow> rows);

/// What a model is fitted to.
struct FitData {
  /// Each row has all the inputs in `seen`.
  RowGroups groups;
  std::map<std::string, Interval> seen;
  /// The power and the activity of the idle machine, if a group shows them.
  std::optional<TrainingRow> idle;

  /// Whether the inputs are known to be of more than one device. The memory counts as part of the CPU.
  [[nodiscard]] bool has_several_devices() const;
  /// Returns the data of the other groups, with the same inputs.
  [[nodiscard]] FitData without(const std::vector<std::size_t>& left_out) const;
};

/// Leaves out the inputs that a baseline or many rows lack, and then the rows that still lack an input.
FitData fit_data_of(RowGroups groups);

/// Deals the indices of the groups that are not baselines into the sets that are held out together. Each set
/// is one group, unless there are very many.
std::vector<std::vector<std::size_t>> folds_of(const RowGroups& groups);

}  // namespace wattbench
