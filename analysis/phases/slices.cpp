#include "analysis/phases/slices.hpp"

#include <algorithm>

#include "domain/meter/cadence.hpp"

namespace wattbench {
namespace {

constexpr std::int64_t readings_per_slice = 1U << 15U;

bool has_long_silence(std::span<const Reading> readings, TimeSpan own, const MeterTiming& timing) {
  Instant heard = own.start;
  for (const Reading& reading : readings) {
    if (heard < own.end && reading.reported - heard > timing.longest_silence()) {
      return true;
    }
    heard = std::max(heard, reading.reported);
  }
  return own.end - heard > timing.longest_silence();
}

/// Counts the different time stamps in a span.
std::size_t count_stamps(std::span<const Reading> readings, TimeSpan span) {
  std::size_t count = 0;
  std::optional<Instant> last;
  for (const Reading& reading : readings) {
    count += span.contains({reading.reported, reading.reported}) && reading.reported != last ? 1 : 0;
    last = reading.reported;
  }
  return count;
}

/// Reads outwards in growing steps, each of which is no longer than a slice, until both sides have enough.
void add_pace_context(PhaseChannel& channel, TimeSpan own, const MeterTiming& timing,
                      std::vector<Reading>& readings) {
  constexpr int most_steps = 8;
  const Nanoseconds period = std::min<Nanoseconds>(timing.period, 1h);
  TimeSpan read = with_context(own, timing);
  std::int64_t periods = screening_periods_before;
  for (int step = 0; step < most_steps; ++step, periods = std::min(4 * periods, readings_per_slice)) {
    if (count_stamps(readings, {read.start, own.start}) <= cadence_reach) {
      const auto earlier = channel.reported_in({read.start - periods * period, read.start - 1ns}).readings;
      readings.insert(readings.begin(), earlier.begin(), earlier.end());
      read.start -= periods * period;
    }
    if (count_stamps(readings, {own.end, read.end}) <= cadence_reach) {
      const auto later = channel.reported_in({read.end + 1ns, read.end + periods * period}).readings;
      readings.insert(readings.end(), later.begin(), later.end());
      read.end += periods * period;
    }
  }
}

}  // namespace

void read_in_slices(PhaseChannel& channel, TimeSpan reach, const MeterTiming& timing,
                    const std::function<void(const Slice&)>& visit, bool judges_pace) {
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
    if (judges_pace && !timing.on_change && has_long_silence(read.readings, own, timing)) {
      add_pace_context(channel, own, timing, read.readings);
    }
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
