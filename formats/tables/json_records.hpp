#pragma once

#include <optional>

#include "formats/tables/csv_file.hpp"

namespace wattbench {

/// Returns the syntax of a file that starts as JSON does. Each record becomes a row, whose titles are its
/// keys, with points between those of nested values. The records are the objects of a list, which may be
/// inside another object, or else objects that follow each other, as in JSON Lines.
std::optional<TableSyntax> json_syntax(const InputFile& input);

}  // namespace wattbench
