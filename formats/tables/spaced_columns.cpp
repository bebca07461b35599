#include "formats/tables/spaced_columns.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

bool continues_time(std::string_view cell, std::string_view word) {
  if (cell.find(':') == std::string_view::npos) {
    return word.find(':') != std::string_view::npos && looks_like_date_or_clock(word);
  }
  const std::string lower = to_lower(word);
  const bool is_offset = word.find_first_of("+-") == 0 && word.find(':') == 3;
  return is_offset || lower == "am" || lower == "pm" || lower == "utc" || lower == "gmt";
}

/// Whether a word belongs in the cell before it.
bool continues_cell(std::string_view cell, std::string_view word) {
  if (cell == "#" || std::ranges::count(cell, '"') == 1) {
    return true;
  }
  if (looks_like_date_or_clock(cell)) {
    return continues_time(cell, word);
  }
  if (could_be_number(cell)) {
    return !split_cell(cell).unit && unit_named(word);
  }
  if (word.find_first_of("([") == 0) {
    return word.find_first_of(")]") == word.size() - 1 && cell.find_first_of("([") != 0 &&
           !is_blank_value(word);
  }
  return equal_ignoring_case(word, "time") && parse_heading(cell).stem == "date";
}

TitledCells read_spaced_line(std::string_view line) {
  TitledCells row;
  for (const std::string_view word : words_in_line(line)) {
    if (!row.cells.empty() && continues_cell(row.cells.back(), word)) {
      row.cells.back().append(" ").append(word);
    } else {
      row.cells.emplace_back(word);
    }
  }
  for (std::string& cell : row.cells) {
    std::erase(cell, '"');
  }
  return row;
}

bool has_two_values(const CsvRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
           return could_be_number(cell) || looks_like_date_or_clock(cell);
         }) > 1;
}

}  // namespace

std::optional<TableSyntax> spaced_syntax(const InputFile& input, const CsvFile& as_csv) {
  const auto delimited =
      std::ranges::count_if(as_csv.first_rows(), [](const CsvRow& row) { return row.cells.size() > 1; });
  if (2 * delimited >= std::ssize(as_csv.first_rows())) {
    return std::nullopt;
  }
  const TableSyntax syntax = line_syntax(' ', read_spaced_line);
  return std::ranges::count_if(first_rows_of(input, syntax), has_two_values) > 2 * delimited
             ? std::optional(syntax)
             : std::nullopt;
}

}  // namespace wattbench
