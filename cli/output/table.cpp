#include "cli/output/table.hpp"

#include <fmt/core.h>
#include <libsmartcols.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "cli/output/terminal.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

std::vector<std::string> lay_out(const std::vector<TableColumn>& columns, const TableRows& rows) {
  const std::unique_ptr<libscols_table, decltype(&scols_unref_table)> table(scols_new_table(),
                                                                            scols_unref_table);
  scols_table_set_column_separator(table.get(), "  ");
  // Never drop a column or cut a figure to fit a window.
  scols_table_set_termforce(table.get(), SCOLS_TERMFORCE_NEVER);
  const auto [shown, cells] = without_empty_columns(columns, rows);
  for (const TableColumn& column : shown) {
    scols_table_new_column(table.get(), printable(column.title).c_str(), 0,
                           column.is_number ? SCOLS_FL_RIGHT : 0);
  }
  for (const auto& row : cells) {
    libscols_line* line = scols_table_new_line(table.get(), nullptr);
    for (std::size_t place = 0; place < row.size(); ++place) {
      scols_line_set_data(line, place, row[place].c_str());
    }
  }
  char* text = nullptr;
  if (scols_print_table_to_string(table.get(), &text) != 0) {
    throw Failure("cannot lay out a table");
  }
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.emplace_back(line.substr(0, line.find_last_not_of(' ') + 1));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return lines;
}

}  // namespace

void print_table(const std::vector<TableColumn>& columns, const TableRows& rows) {
  for (const std::string& line : lay_out(columns, rows)) {
    fmt::print("{}\n", line);
  }
}

int table_width(const std::vector<TableColumn>& columns, const TableRows& rows) {
  int width = 0;
  for (const std::string& line : lay_out(columns, rows)) {
    width = std::max(width, columns_taken(line));
  }
  return width;
}

std::pair<std::vector<TableColumn>, TableRows> without_empty_columns(const std::vector<TableColumn>& columns,
                                                                     const TableRows& rows) {
  std::vector<TableColumn> shown;
  TableRows cells(rows.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (std::ranges::any_of(rows, [index](const auto& row) { return !row.at(index).empty(); })) {
      shown.push_back(columns[index]);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        cells[row].push_back(rows[row][index]);
      }
    }
  }
  return {shown, cells};
}

}  // namespace wattbench
