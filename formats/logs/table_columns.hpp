#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/logs/table_layout.hpp"
#include "formats/tables/column_faults.hpp"
#include "formats/tables/mixed_rows.hpp"

namespace wattbench {

/// A column of a log that may hold readings.
struct LogColumn {
  std::size_t index = 0;
  /// The title, with a number after it if the heading has it twice.
  std::string name;
  /// The unit that the heading states or implies.
  std::optional<ColumnUnit> unit;
  /// The title, such as "value", leaves the unit to the other cells of each row.
  bool takes_unit_from_row = false;
  bool marks_simulated = false;
  MixedRows::Label label = MixedRows::Label::word;
};

/// What the columns under one heading mean.
class TableColumns {
 public:
  TableColumns() = default;
  /// `sensor_titles` are the titles of the columns that say which sensor a row belongs to.
  TableColumns(const CsvFile& file, const TableLayout& layout, const std::vector<std::string>& sensor_titles,
               ColumnFaults& faults);

  /// The columns other than those of the time and the sensor.
  [[nodiscard]] const std::vector<LogColumn>& readings() const { return readings_; }
  /// The name of a row's sensor. It is empty if no column names sensors.
  [[nodiscard]] std::string sensor_of(const CsvRow& row) const;
  /// The unit that a row gives in a column called "unit", or in the name of its sensor.
  [[nodiscard]] std::optional<ColumnUnit> unit_in(const CsvRow& row) const;

 private:
  std::vector<LogColumn> readings_;
  std::vector<LogColumn> sensors_;
  std::optional<std::size_t> unit_index_;
  std::vector<std::size_t> sensor_name_indices_;
};

/// Adds a name to those taken, with a number after it if it is among them already, and returns it.
std::string take_unique_name(const std::string& name, std::set<std::string>& taken);

}  // namespace wattbench
