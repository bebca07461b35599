#pragma once

#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"
#include "domain/meter/stored_series.hpp"

namespace wattbench {

/// The phases of an import that has no file of phases. There is one, which covers the file's `span`, unless
/// too much of it is missing for a mean. Each stretch between long pauses is then a phase of its own.
std::vector<Phase> whole_file_phases(TimeSpan span, const StoredSeries& series, std::vector<TimeSpan> gaps,
                                     const MeterTiming& timing);

}  // namespace wattbench
