#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/results/results.hpp"
#include "report/html/html.hpp"
#include "report/terminal/table.hpp"

namespace wattbench::report {

struct Cell {
  std::string text;
  /// Lines of small print under it.
  std::vector<std::string> notes;
  /// Lines that the reader must not miss.
  std::vector<std::string> flags;
  std::optional<Verdict> verdict;
};

/// A table to read, and the same figures as tidy rows to save.
struct Table {
  /// Of the saved file, without its extension.
  std::string name;
  std::string caption;
  /// The first holds each row's heading.
  std::vector<TableColumn> columns;
  std::vector<std::vector<Cell>> rows;
  std::string footnote;
  std::vector<std::vector<std::string>> csv;
  /// Columns that would not fit a sheet go on below, under the same row headings.
  bool may_split = false;
  bool is_simulated = false;
};

/// Nothing for a table with no rows.
Html render(const Table& table);

/// For a CSV cell: unrounded, and empty for nothing.
std::string exact(std::optional<double> value);
std::string exact_low(const std::optional<Interval>& range);
std::string exact_high(const std::optional<Interval>& range);

}  // namespace wattbench::report
