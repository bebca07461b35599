#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/meter/stored_series.hpp"

namespace wattbench {

/// Finds out whether two files were written in different time zones. If the phases do not fit the readings as
/// they stand, but do when they are moved by a zone's offset, returns how far the phases' clock is ahead.
std::optional<std::chrono::minutes> offset_of_phases(const StoredSeries& series, TimeSpan span,
                                                     std::span<const Phase> phases);

}  // namespace wattbench
