#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/dates.hpp"
#include "base/text/error.hpp"

namespace wattbench {

/// A file whose start can be looked at before it is read. It is read only once, so a pipe will do.
class InputFile final : public std::streambuf {
 public:
  /// Throws InputError.
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The first chunk, without a byte-order mark. It is valid until the file is read.
  [[nodiscard]] std::string_view start() const { return chunk_; }
  [[nodiscard]] bool is_all_in_start() const { return stream_.eof(); }
  /// The chunk is empty at the end of the file.
  std::string_view next_chunk();

 private:
  int_type underflow() override;
  void fill();

  std::string name_;
  std::ifstream stream_;
  std::string chunk_;
  bool is_chunk_taken_ = false;
};

enum class DecimalMark : std::uint8_t { point, comma };

/// The user's options for reading a table that is ambiguous.
struct TableOptions {
  std::optional<DecimalMark> decimal_mark;
  std::optional<DateOrder> date_order;
  /// The zone of the dates that have none.
  std::optional<TimeZone> zone;
  std::string time_column;
};

struct CsvRow {
  std::size_t line = 0;
  /// The cells are trimmed, and the empty ones at the end are dropped.
  std::vector<std::string> cells;
  /// Whether this is the last row and has no line ending.
  bool is_unended = false;

  /// A comment starts with #. A spreadsheet's errors, such as #REF!, are not comments.
  [[nodiscard]] bool is_comment() const {
    const std::string_view first = cell(0);
    return first.starts_with('#') && !first.ends_with('!') && !first.ends_with('?') && first != "#N/A";
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view{};
  }
};

/// Whether a cell is empty, or is one of the ways in which programs write "no value".
bool is_blank_value(std::string_view text);

/// A UTF-8 table as a program or spreadsheet saves it. Its first rows settle the delimiter, the decimal mark
/// and the order of day and month.
class CsvFile {
 public:
  CsvFile(InputFile& input, TableOptions options);

  [[nodiscard]] const std::vector<CsvRow>& first_rows() const { return first_rows_; }
  [[nodiscard]] const TableOptions& options() const { return options_; }
  /// Sets the order that the file's format usually has, unless the user or the dates have settled it.
  void assume_date_order(DateOrder order) { options_.date_order = options_.date_order.value_or(order); }

  /// Streams the rows that are not empty. It can be called only once.
  void read_rows(const std::function<void(const CsvRow&)>& visit);

  /// Gives nothing if the text is not a number. Throws InputError if its decimal mark is ambiguous.
  [[nodiscard]] std::optional<double> number(const CsvRow& row, std::string_view text) const;
  /// Every text is true except a blank, 0, `false` and `no`.
  [[nodiscard]] bool is_true(const CsvRow& row, std::string_view text) const;

  /// Throws an InputError that starts with the file and line.
  [[noreturn]] void refuse(const CsvRow& row, std::string_view why) const {
    throw InputError("{} line {}: {}", name(), row.line, why);
  }
  template <typename... Args>
    requires(sizeof...(Args) > 0)
  [[noreturn]] void refuse(const CsvRow& row, fmt::format_string<Args...> why, Args&&... args) const {
    refuse(row, fmt::format(why, std::forward<Args>(args)...));
  }
  [[nodiscard]] const std::string& name() const { return input_.name(); }

 private:
  InputFile& input_;
  TableOptions options_;
  char delimiter_ = ',';
  std::vector<CsvRow> first_rows_;
};

}  // namespace wattbench
