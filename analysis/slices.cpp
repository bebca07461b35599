#include "analysis/slices.hpp"

namespace wattbench {

void read_in_slices(PhaseChannel& channel, TimeSpan reach, const MeterTiming& timing,
                    const std::function<void(const ReadingSlice&)>& visit) {
  constexpr std::int64_t readings_per_slice = 1U << 15U;
  const bool is_short = timing.on_change || reach.length() / readings_per_slice <= timing.period;
  const Nanoseconds slice_length =
      is_short ? reach.length() : std::max<Nanoseconds>(timing.period, 10us) * readings_per_slice;
  for (Instant from = reach.start; from <= reach.end; from += slice_length + 1ns) {
    visit(channel.reported_in({from, std::min(reach.end, from + slice_length)}));
  }
}

}  // namespace wattbench
