#include "cli/output/table.hpp"

#include <fmt/core.h>
#include <libsmartcols.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/error.hpp"

namespace wattbench {

void print_table(const std::vector<TableColumn>& columns, const std::vector<std::vector<std::string>>& rows) {
  const std::unique_ptr<libscols_table, decltype(&scols_unref_table)> table(scols_new_table(),
                                                                            scols_unref_table);
  scols_table_set_column_separator(table.get(), "  ");
  // Never drop a column or cut a figure to fit a window.
  scols_table_set_termforce(table.get(), SCOLS_TERMFORCE_NEVER);
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (std::ranges::any_of(rows, [index](const auto& row) { return !row.at(index).empty(); })) {
      shown.push_back(index);
      scols_table_new_column(table.get(), columns[index].title.c_str(), 0,
                             columns[index].is_number ? SCOLS_FL_RIGHT : 0);
    }
  }
  for (const auto& row : rows) {
    libscols_line* line = scols_table_new_line(table.get(), nullptr);
    for (std::size_t place = 0; place < shown.size(); ++place) {
      scols_line_set_data(line, place, row.at(shown[place]).c_str());
    }
  }
  char* text = nullptr;
  if (scols_print_table_to_string(table.get(), &text) != 0) {
    throw Failure("cannot lay out a table");
  }
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
}

}  // namespace wattbench
