#pragma once

#include <optional>
#include <string>

#include "store/readings/imported_readings.hpp"

// What the times of a file's rows say about how it was recorded.
namespace wattbench {

/// The timing that a file implies for one of its channels. Nothing if all its readings have one time.
std::optional<MeterTiming> implied_timing(Database& database, const StoredReadings& stored,
                                          const ChannelTraits& channel);

/// Records where the file has no readings.
void store_gaps(Database& database, const StoredReadings& stored, const std::string& key,
                const MeterTiming& timing);

}  // namespace wattbench
