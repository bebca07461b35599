#pragma once

#include "core/results.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Replaces the campaign's rows in the `phase_power`, `profile` and `superposition` views.
void cache_results(Database& database, const Results& results);

}  // namespace wattbench
