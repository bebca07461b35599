#pragma once

#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Gives an imported campaign's power channels the timing that its phases show, where they show one.
void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases);

}  // namespace wattbench
