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
#include "formats/tables/row_splitter.hpp"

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
  /// The time between the rows of a table that has no times.
  std::optional<Nanoseconds> period;
  /// The titles of the columns that name each row's sensor, if the user has said. There may be none.
  std::optional<std::vector<std::string>> sensor_columns;
};

/// Whether a cell is empty, or is one of the ways in which programs write "no value".
bool is_blank_value(std::string_view text);
/// Whether a cell is a number, with either decimal mark, and perhaps with a unit.
bool could_be_number(std::string_view text);
bool is_whole_number(std::string_view text);
/// The message for a number whose decimal mark is ambiguous.
std::string advice_on_decimal_mark(std::string_view text);

/// The rows in a file's first chunk. Throws InputError if the file is not text.
std::vector<CsvRow> first_rows_of(const InputFile& input, const TableSyntax& syntax);

/// A UTF-8 table as a program or spreadsheet saves it. Its first rows settle the delimiter, the decimal mark
/// and the order of day and month.
class CsvFile {
 public:
  CsvFile(InputFile& input, TableOptions options);
  /// Reads a table that is written in another syntax than CSV.
  CsvFile(InputFile& input, TableOptions options, TableSyntax syntax);

  [[nodiscard]] const std::vector<CsvRow>& first_rows() const { return first_rows_; }
  [[nodiscard]] const TableOptions& options() const { return options_; }
  [[nodiscard]] char delimiter() const { return syntax_.delimiter; }
  /// Sets the order that the file's format usually has, unless the user or the dates have settled it.
  void assume_date_order(DateOrder order) { options_.date_order = options_.date_order.value_or(order); }

  /// Streams the rows that are not empty. It can be called only once.
  void read_rows(const std::function<void(const CsvRow&)>& visit);

  /// Gives nothing if the text is not a number. Throws InputError if its decimal mark is ambiguous.
  [[nodiscard]] std::optional<double> number(const CsvRow& row, std::string_view text) const;
  [[nodiscard]] bool is_ambiguous(std::string_view text) const;
  /// Every text is true except a blank, 0, `false` and `no`.
  [[nodiscard]] bool is_true(const CsvRow& row, std::string_view text) const;

  /// Puts the file and line before a message.
  [[nodiscard]] std::string located(const CsvRow& row, std::string_view why) const {
    return fmt::format("{} line {}: {}", name(), row.line, why);
  }
  /// Throws an InputError that starts with the file and line.
  [[noreturn]] void refuse(const CsvRow& row, std::string_view why) const {
    throw InputError("{}", located(row, why));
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
  TableSyntax syntax_;
  std::vector<CsvRow> first_rows_;
};

}  // namespace wattbench
