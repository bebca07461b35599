#pragma once

#include <cstddef>
#include <cstdint>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Stores a campaign that has ended, with its results, where the views show them. Call it outside any
/// transaction if a recorder may be writing: the analysis then holds no lock. It can be tried again.
Results conclude(Database& database, Campaign campaign);

/// Ends a campaign whose process was killed. On a read-only connection, only that connection sees the change.
void conclude_killed(Database& database, Campaign campaign);

/// Does that for every such campaign of this host, and ends the recordings of killed processes.
void conclude_orphans(Database& database);

/// Computes again the results that another version of the analysis cached, for at most `limit` campaigns.
/// Returns how many it did.
std::size_t refresh_stale_results(Database& database, std::size_t limit = SIZE_MAX);

/// What a command does when it opens a database: concludes orphans and, if it may write, refreshes stale
/// results.
void recover(Database& database);

}  // namespace wattbench
