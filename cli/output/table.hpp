#pragma once

#include <string>
#include <utility>
#include <vector>

namespace wattbench {

struct TableColumn {
  std::string title;
  bool is_number = false;
};

using TableRows = std::vector<std::vector<std::string>>;

/// Aligned columns on standard output. Control characters in a cell are shown escaped, and a column with
/// nothing in it is left out.
void print_table(const std::vector<TableColumn>& columns, const TableRows& rows);

/// The columns of a terminal that it would take.
int table_width(const std::vector<TableColumn>& columns, const TableRows& rows);

std::pair<std::vector<TableColumn>, TableRows> without_empty_columns(const std::vector<TableColumn>& columns,
                                                                     const TableRows& rows);

}  // namespace wattbench
