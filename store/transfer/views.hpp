#pragma once

#include <string>
#include <vector>

#include "base/os/output_file.hpp"
#include "store/connection/database.hpp"

// Streams the public views as tidy tables. Each row gains any of the columns campaign, host, label, block,
// condition, simulated and estimated that its view lacks.
namespace wattbench {

/// The names of the views that the manual documents.
const std::vector<std::string>& public_views();

/// Both writers return the number of rows.
std::size_t write_view_as_csv(Database& database, const std::string& view, OutputFile& output);
/// Writes an array, with an object on each line.
std::size_t write_view_as_json(Database& database, const std::string& view, OutputFile& output);

}  // namespace wattbench
