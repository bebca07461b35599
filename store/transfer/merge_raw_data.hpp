#pragma once

#include <cstdint>
#include <string>

#include "store/connection/database.hpp"

// Private to the merge. The file being merged is attached as `theirs`. Temporary tables such as `clock_ids`
// take each of its ids (`theirs`) to the one here (`ours`).
namespace wattbench {

/// Copies the rows of their table, named `x` in `rest`, with the ids turned into ours. An id that has no
/// counterpart yet is given a new one. `our_frame_id` is the SQL expression for a frame's id.
void copy_rows(Database& database, const std::string& table, const std::string& rest,
               const std::string& our_frame_id = "x.frame_id");

/// Adds the clocks, recordings, channels, readings, gaps and activity that we lack. `campaign_ids` holds the
/// campaigns that are being taken: where copies disagree, theirs is right about those and ours about the
/// rest.
void merge_raw_data(Database& database);

}  // namespace wattbench
