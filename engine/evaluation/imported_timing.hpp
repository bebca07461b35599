#pragma once

#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Fits the timing of an imported campaign's power channels to its phases, and stores the fits.
void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases);

}  // namespace wattbench
