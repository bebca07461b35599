#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"
#include "formats/tables/csv_file.hpp"

namespace wattbench {

struct TrainingTableOptions {
  /// The columns to take as inputs. If there are none, every other column of numbers is taken.
  std::vector<std::string> inputs;
  /// Averages the successive rows of each group over this time, by the column `t_s`.
  std::optional<Nanoseconds> average;
  std::optional<DecimalMark> decimal_mark;
};

struct MachineRows {
  /// This is empty if the table has no column `machine`.
  std::string machine;
  std::vector<TrainingRow> rows;
};

/// Reads a table with the columns `group` and `watts`, optionally `machine` and `t_s`, and inputs. A row is
/// left out, with a notice, if it has no watts or lacks an input that the options name. The machines are in
/// the order of their first rows. Throws InputError.
std::vector<MachineRows> read_training_table(const std::filesystem::path& path,
                                             const TrainingTableOptions& options, const Notice& notice);

}  // namespace wattbench
