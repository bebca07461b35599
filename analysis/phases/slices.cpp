#include "analysis/phases/slices.hpp"

#include <algorithm>

namespace wattbench {

void read_in_slices(PhaseChannel& channel, TimeSpan reach, const MeterTiming& timing,
                    const std::function<void(const Slice&)>& visit) {
  constexpr std::int64_t readings_per_slice = 1U << 15U;
  Nanoseconds slice_length = reach.length();
  // A plug's reports are judged all together. They are few, unlike the rows of a file of changes.
  if (timing.on_change && timing.window == 0s) {
    slice_length = 24h + timing.lookback();
  } else if (!timing.on_change && reach.length() / readings_per_slice > timing.period) {
    slice_length = std::max<Nanoseconds>(timing.period, 10us) * readings_per_slice;
  }
  std::optional<Reading> previous;
  for (Instant from = reach.start; from <= reach.end; from += slice_length + 1ns) {
    const TimeSpan own{from, std::min(reach.end, from + slice_length)};
    ReadingSlice read = channel.reported_in(with_context(own, timing));
    // A reading's weight depends on the one before it, which a slow logger may have made long ago.
    if (previous && (read.readings.empty() || read.readings.front().reported > previous->reported)) {
      read.readings.insert(read.readings.begin(), *previous);
    }
    if (const auto later = std::ranges::upper_bound(read.readings, own.end, {}, &Reading::reported);
        later != read.readings.begin()) {
      previous = *std::prev(later);
    }
    visit({read.readings, own, read.gaps, read.resolution_w});
  }
}

}  // namespace wattbench
