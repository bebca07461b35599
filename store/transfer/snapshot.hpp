#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "store/connection/database.hpp"

// Copies as of one moment, while recording goes on. Rows keep their ids, so the file must be empty, or hold
// only snapshots of the same database. If one fails, the file is worthless. Call these outside any
// transaction.
namespace wattbench {

/// Campaigns, with their readings and the training sets that they measured rows of.
void write_snapshot(Database& database, std::span<const std::int64_t> campaigns,
                    const std::filesystem::path& file);

inline void write_snapshot(Database& database, std::int64_t campaign, const std::filesystem::path& file) {
  write_snapshot(database, {&campaign, 1}, file);
}

/// Every campaign and training set, and the readings between them too.
void write_whole_snapshot(Database& database, const std::filesystem::path& file);

}  // namespace wattbench
