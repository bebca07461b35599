#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/tables/csv_file.hpp"

namespace wattbench {

/// Whether a user who types `typed` means this column. Letter case and a unit in brackets do not matter.
bool is_column_called(std::string_view column, std::string_view typed);

/// What is wrong in the columns of a log. A file is refused for a fault only if its column is used, and that
/// is known only once the whole file has been read.
class ColumnFaults {
 public:
  /// Keeps the first message for each column.
  void note(const std::string& column, const std::string& message) { first_.try_emplace(column, message); }

  /// Reads the number in a cell that is not blank, or else notes the fault.
  std::optional<double> number(const CsvFile& file, const CsvRow& row, const std::string& column,
                               std::string_view text);

  [[nodiscard]] std::optional<std::string> fault_of(const std::string& column) const;
  /// Throws an InputError if the column with exactly this name has a fault.
  void check(const std::string& column) const;
  /// Like `check`, for a name as the user typed it.
  void check_typed(std::string_view typed) const;

 private:
  std::map<std::string, std::string> first_;
};

}  // namespace wattbench
