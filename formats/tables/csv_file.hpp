#pragma once

#include <cstdint>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/dates.hpp"
#include "formats/tables/input_file.hpp"

namespace wattbench {

enum class DecimalMark : std::uint8_t { point, comma };

/// What the user says where a table leaves it open.
struct TableOptions {
  std::optional<DecimalMark> decimal_mark;
  std::optional<DateOrder> date_order;
  /// Of the dates that have none.
  std::optional<std::chrono::minutes> zone;
  std::string time_column;
};

struct CsvRow {
  std::size_t line = 0;
  /// Trimmed, and without the empty cells at the end.
  std::vector<std::string> cells;

  /// The file ends without a line ending after it.
  bool is_unended = false;

  /// It starts with #, and is not one of a spreadsheet's errors such as #REF!.
  [[nodiscard]] bool is_comment() const {
    const std::string_view first = cell(0);
    return first.starts_with('#') && !first.ends_with('!') && !first.ends_with('?') && first != "#N/A";
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view{};
  }
};

/// An empty cell, or one of the ways in which programs write "no value".
bool is_blank_value(std::string_view text);

/// A UTF-8 table as a program or spreadsheet saves it. Its first rows settle the delimiter, the decimal mark
/// and the order of day and month.
class CsvFile {
 public:
  CsvFile(InputFile& input, TableOptions options);

  [[nodiscard]] const std::vector<CsvRow>& first_rows() const { return first_rows_; }
  [[nodiscard]] const TableOptions& options() const { return options_; }
  /// For a format that has a habit, unless the user or the dates say otherwise.
  void assume_date_order(DateOrder order) { options_.date_order = options_.date_order.value_or(order); }

  /// Streams the rows that are not empty. Only once.
  void read_rows(const std::function<void(const CsvRow&)>& visit);

  /// Nothing if the text is no number. Throws InputError if it could be two.
  [[nodiscard]] std::optional<double> number(const CsvRow& row, std::string_view text) const;
  /// Anything but a blank, 0, `false` or `no`.
  [[nodiscard]] bool is_true(const CsvRow& row, std::string_view text) const;

  /// Throws an InputError that starts with the file and line.
  [[noreturn]] void refuse(const CsvRow& row, std::string_view why) const;
  [[nodiscard]] const std::string& name() const { return input_.name(); }

 private:
  InputFile& input_;
  TableOptions options_;
  char delimiter_ = ',';
  std::vector<CsvRow> first_rows_;
};

}  // namespace wattbench
