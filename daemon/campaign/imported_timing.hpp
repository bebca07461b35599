#pragma once

#include <span>

#include "core/phase.hpp"
#include "core/results.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Gives an imported campaign's power channels the timing that its phases show, where they show one.
void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases);

}  // namespace wattbench
