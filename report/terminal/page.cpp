#include "report/terminal/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "report/markup/markup.hpp"
#include "report/terminal/terminal.hpp"

namespace wattbench {
namespace {

constexpr int longest_bar = 16;
constexpr int shortest_bar = 5;

/// Prints the bars in a last column if there is room. Otherwise they go under the table, with the rows'
/// names.
void print_with_bars(std::vector<TableColumn> columns, TableRows rows, const Bars& bars) {
  double largest = 0;
  for (const auto& value : bars.values) {
    largest = std::max(largest, std::abs(value.value_or(0)));
  }
  if (rows.size() < 2 || !std::isnormal(largest)) {
    print_table(columns, rows);
    return;
  }
  const int width = terminal_columns();
  int room = width - table_width(columns, rows) - column_gap;
  if (room < std::max(shortest_bar, columns_taken(bars.title))) {
    print_table(columns, rows);
    fmt::print("\n");
    room = std::min(longest_bar, width / 2);
    columns.resize(1);
    for (auto& row : rows) {
      row = {cut_to_columns(printable(row.front()), width - room - column_gap)};
    }
  }
  columns.push_back({bars.title});
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].push_back(bar_of(bars.values.at(index).value_or(0) / largest, std::min(room, longest_bar)));
  }
  print_table(columns, rows);
}

}  // namespace

void Page::note(const std::string& text) const {
  const bool is_apart = text.starts_with('\n');
  const std::string line = text.substr(is_apart ? 1 : 0);
  if (markup == Markup::terminal) {
    fmt::print("{}{}\n", is_apart ? "\n" : "", wrapped_for(STDOUT_FILENO, printable(line)));
  } else {
    fmt::print("{}\n\n", markup == Markup::markdown ? markdown_paragraph(line) : latex_text(line));
  }
}

void Page::table(const std::string& caption, const std::vector<TableColumn>& columns, const TableRows& rows,
                 const Bars& bars) const {
  if (markup == Markup::terminal) {
    note("\n" + caption);
    print_with_bars(columns, rows, bars);
  } else {
    const auto [shown, cells] = without_empty_columns(columns, rows);
    fmt::print("{}\n", (markup == Markup::markdown ? markdown_table : latex_table)(caption, shown, cells));
  }
}

}  // namespace wattbench
