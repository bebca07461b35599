#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

/// Formats one cell. A plain number, such as -0.7, stays as it is. Other text is quoted, and gets an
/// apostrophe in front if a spreadsheet would take it for a formula.
std::string csv_cell(std::string_view text);

/// Formats the cells, joins them with commas, and ends the line.
std::string csv_row(const std::vector<std::string>& cells);

}  // namespace wattbench
