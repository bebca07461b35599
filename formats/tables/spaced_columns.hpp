#pragma once

#include <optional>

#include "formats/tables/csv_file.hpp"

namespace wattbench {

/// Returns the syntax of a table whose columns are separated by spaces, if this file, which has been opened
/// as CSV, is such a table. A date stays in one cell with its time of day, as does a number with its unit.
std::optional<TableSyntax> spaced_syntax(const InputFile& input, const CsvFile& as_csv);

}  // namespace wattbench
