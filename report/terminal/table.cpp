#include "report/terminal/table.hpp"

#include <fmt/core.h>
#include <libsmartcols.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "report/terminal/terminal.hpp"

namespace wattbench {
namespace {

using ColumnPlaces = std::vector<std::size_t>;

template <typename Item>
std::vector<Item> only(const ColumnPlaces& places, const std::vector<Item>& items) {
  std::vector<Item> chosen;
  std::ranges::transform(places, std::back_inserter(chosen), [&](std::size_t place) { return items[place]; });
  return chosen;
}

TableRows cells_in(const ColumnPlaces& places, const TableRows& rows) {
  TableRows cells;
  std::ranges::transform(rows, std::back_inserter(cells), [&](const auto& row) { return only(places, row); });
  return cells;
}

std::vector<std::string> lay_out(const std::vector<TableColumn>& columns, const TableRows& rows) {
  const std::unique_ptr<libscols_table, decltype(&scols_unref_table)> table(scols_new_table(),
                                                                            scols_unref_table);
  scols_table_set_column_separator(table.get(), std::string(column_gap, ' ').c_str());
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

/// A table's columns, shared out between parts that each fit a width.
class TableParts {
 public:
  TableParts(const std::vector<TableColumn>& columns, const TableRows& rows, int width) : width_(width) {
    std::tie(columns_, rows_) = without_empty_columns(columns, rows);
  }

  void print() const {
    const char* before = "";
    for (const ColumnPlaces& part : parts()) {
      fmt::print("{}{}\n", std::exchange(before, "\n"), join(lines_of(part), "\n"));
    }
  }

 private:
  [[nodiscard]] int width_of(const ColumnPlaces& places) const {
    return table_width(only(places, columns_), cells_in(places, rows_));
  }

  [[nodiscard]] std::vector<ColumnPlaces> parts() const {
    ColumnPlaces keys;
    std::vector<ColumnPlaces> groups;
    for (std::size_t place = 0; place < columns_.size(); ++place) {
      if (place == 0 || columns_[place].tie == Tie::to_every_part) {
        keys.push_back(place);
      } else if (columns_[place].tie == Tie::to_previous && !groups.empty()) {
        groups.back().push_back(place);
      } else {
        groups.push_back({place});
      }
    }
    std::vector<ColumnPlaces> parts{keys};
    for (const ColumnPlaces& group : groups) {
      if (parts.back() != keys && width_of(parts.back()) + column_gap + width_of(group) > width_) {
        parts.push_back(keys);
      }
      std::ranges::copy(group, std::back_inserter(parts.back()));
      std::ranges::sort(parts.back());
    }
    return parts;
  }

  /// A last column of words that is too wide even so goes on in the lines below.
  [[nodiscard]] std::vector<std::string> lines_of(const ColumnPlaces& part) const {
    constexpr int least_room = 12;
    const std::vector<TableColumn> columns = only(part, columns_);
    const int room = std::max(least_room, width_ - width_of(part) + width_of({part.back()}));
    TableRows rows;
    for (std::vector<std::string>& cells : cells_in(part, rows_)) {
      for (const std::string& line : wrap(cells.back(), columns.back().is_number ? INT_MAX : room)) {
        cells.back() = line;
        rows.push_back(std::exchange(cells, std::vector<std::string>(part.size())));
      }
    }
    return lay_out(columns, rows);
  }

  std::vector<TableColumn> columns_;
  TableRows rows_;
  int width_;
};

}  // namespace

void print_table(const std::vector<TableColumn>& columns, const TableRows& rows) {
  if (isatty(STDOUT_FILENO) != 0 && table_width(columns, rows) > terminal_columns()) {
    TableParts(columns, rows, terminal_columns()).print();
    return;
  }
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
  ColumnPlaces shown;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    if (std::ranges::any_of(rows, [place](const auto& row) { return !row.at(place).empty(); })) {
      shown.push_back(place);
    }
  }
  return {only(shown, columns), cells_in(shown, rows)};
}

}  // namespace wattbench
