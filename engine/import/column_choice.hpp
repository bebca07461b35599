#pragma once

#include <string>

#include "formats/logs/readings_file.hpp"
#include "store/readings/imported_readings.hpp"

namespace wattbench {

/// Finds the channels of an imported file that `wanted` names or, if it is empty, the only one of power. A
/// column of energy is turned into watts if the user names it, or if the file has no column of watts. Throws
/// InputError if the choice is ambiguous, or if a chosen column has a fault.
ChannelChoice choose_column(Database& database, StoredReadings& stored, const LogSummary& log,
                            const std::string& wanted);

}  // namespace wattbench
