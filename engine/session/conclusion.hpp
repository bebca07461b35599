#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Stores a campaign that has ended, with its results, where the views show them. Call it outside any
/// transaction if a recorder may be writing: the analysis then holds no lock. A failed call can be repeated.
Results conclude(Database& database, Campaign campaign);

/// Ends a campaign whose process was killed. On a read-only connection, only that connection sees the change.
void conclude_killed(Database& database, Campaign campaign);

/// Does that for every such campaign of this host, and ends the recordings of killed processes.
void conclude_orphans(Database& database);

/// Computes again the results that another version of the analysis cached, for at most `limit` campaigns.
/// Returns how many it did.
std::size_t refresh_stale_results(Database& database, std::size_t limit = SIZE_MAX);

/// Writes a database with the up-to-date results of these campaigns, or of all if none is given, but without
/// their readings. Only campaigns that are running, or whose cached results are stale, are analysed.
void write_derived_tables(Database& database, const std::vector<std::int64_t>& ids,
                          const std::filesystem::path& file);

/// Concludes orphans and, if the connection may write, refreshes stale results. A command calls this whenever
/// it opens a database.
void recover(Database& database);

}  // namespace wattbench
