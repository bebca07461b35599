#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

enum class DecimalMark : std::uint8_t { point, comma };

struct CsvRow {
  std::size_t line = 0;
  /// Trimmed, and without the empty cells at the end.
  std::vector<std::string> cells;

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

/// A UTF-8 table as a program or spreadsheet saves it. Its first rows settle the delimiter and the decimal
/// mark.
class CsvFile {
 public:
  CsvFile(const std::filesystem::path& path, std::optional<DecimalMark> mark);

  /// Streams the rows that are not empty. Only once, so a pipe will do.
  void read_rows(const std::function<void(const CsvRow&)>& visit);

  /// Nothing if the text is no number. Throws InputError if it could be two.
  [[nodiscard]] std::optional<double> number(const CsvRow& row, std::string_view text) const;

  /// Throws an InputError that starts with the file and line.
  [[noreturn]] void refuse(const CsvRow& row, std::string_view why) const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string read_chunk();

  std::string name_;
  std::ifstream stream_;
  std::string first_chunk_;
  char delimiter_ = ',';
  std::optional<DecimalMark> mark_;
};

}  // namespace wattbench
