#pragma once

#include <vector>

#include "domain/results/timeline.hpp"
#include "store/readings/timeline.hpp"

namespace wattbench {

/// A stretch of recording, and the instant on its clock at which the timeline starts.
struct PlacedStretch {
  Stretch stretch;
  Instant zero;
};

/// Returns a trace of about `most_points` or fewer for each channel. No point spans a gap.
std::vector<ChannelTrace> read_traces(Database& database, const std::vector<PlacedStretch>& stretches,
                                      const std::vector<ChannelChoice>& channels, std::size_t most_points);

}  // namespace wattbench
