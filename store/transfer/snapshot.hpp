#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "store/connection/database.hpp"

// Copies a database as of one moment, while recording goes on. Rows keep their ids, so the file must be empty
// or hold only snapshots of the same database. A failure spoils the file. Call these outside any transaction.
namespace wattbench {

/// Copies campaigns, with their readings and the training sets that they measured rows of.
void write_snapshot(Database& database, std::span<const std::int64_t> campaigns,
                    const std::filesystem::path& file);

inline void write_snapshot(Database& database, std::int64_t campaign, const std::filesystem::path& file) {
  write_snapshot(database, {&campaign, 1}, file);
}

/// Copies every campaign, training set and reading.
void write_whole_snapshot(Database& database, const std::filesystem::path& file);

/// Copies these campaigns, or everything if none is given, but leaves out the readings. `meanwhile` sees
/// `database` as of the same moment as the copy.
void write_snapshot_without_readings(Database& database, std::span<const std::int64_t> campaigns,
                                     const std::filesystem::path& file,
                                     const std::function<void()>& meanwhile);

}  // namespace wattbench
