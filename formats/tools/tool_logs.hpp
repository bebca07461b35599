#pragma once

#include <optional>
#include <string_view>

#include "formats/tables/row_splitter.hpp"

// Tools whose logs are not plain tables. Each function takes the start of a file. If that is its tool's log,
// it returns a syntax that makes a table of it.
namespace wattbench {

/// NVIDIA Jetson's tegrastats. The columns are the time, if the lines have one, the power of each rail and
/// the temperatures. Its dates put the month first.
std::optional<TableSyntax> tegrastats_syntax(std::string_view start);

/// Linux's turbostat. Only the rows that summarise the whole system are kept.
std::optional<TableSyntax> turbostat_syntax(std::string_view start);

/// The text output of macOS's powermetrics. Each line that gives a power becomes a row for its sensor.
std::optional<TableSyntax> powermetrics_syntax(std::string_view start);

/// A Watts Up meter's own `#d` records, or the lines that its Python logger makes of them.
std::optional<TableSyntax> watts_up_syntax(std::string_view start);

}  // namespace wattbench
