#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "domain/campaign/phase.hpp"
#include "store/readings/imported_readings.hpp"

namespace wattbench {

/// Finds out whether two files were written in different time zones. If the phases do not fit the readings as
/// they stand, but do when they are moved by a zone's offset, returns how far the phases' clock is ahead.
std::optional<std::chrono::minutes> offset_of_phases(Database& database, const StoredReadings& stored,
                                                     const std::string& key, std::span<const Phase> phases);

}  // namespace wattbench
