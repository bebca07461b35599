#pragma once

#include <string>

#include "engine/import/stored_readings.hpp"

namespace wattbench {

/// Whether a channel is in joules or watt-hours.
bool holds_energy(const ChannelTraits& channel);

/// Whether a channel's values keep rising, apart from wraps and resets, as an energy counter's do.
bool only_rises(Database& database, const StoredReadings& stored, const std::string& key);

/// Stores the watts of an energy channel as a further channel, unless they are there, and returns its key.
/// Each value is the mean since the row before. The energy may be a running total, or that of each row's own
/// interval.
std::string store_as_watts(Database& database, StoredReadings& stored, const std::string& energy_key);

}  // namespace wattbench
