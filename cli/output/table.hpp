#pragma once

#include <string>
#include <vector>

namespace wattbench {

struct TableColumn {
  std::string title;
  bool is_number = false;
};

/// Aligned columns on standard output. Control characters in a cell are shown escaped, and a column with
/// nothing in it is left out.
void print_table(const std::vector<TableColumn>& columns, const std::vector<std::vector<std::string>>& rows);

}  // namespace wattbench
