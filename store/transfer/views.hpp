#pragma once

#include <string>
#include <vector>

#include "base/os/output_file.hpp"
#include "store/connection/database.hpp"

// The public views as tidy tables, streamed. Each row gains what it lacks of its campaign, host, label, block
// and condition, and says whether it is simulated.
namespace wattbench {

/// The longest last.
const std::vector<std::string>& public_views();

/// Each returns the number of rows.
std::size_t write_view_as_csv(Database& database, const std::string& view, OutputFile& output);
/// An array, with an object on each line.
std::size_t write_view_as_json(Database& database, const std::string& view, OutputFile& output);

}  // namespace wattbench
