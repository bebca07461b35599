#include "core/reading.hpp"

#include <algorithm>

namespace wattbench {

MeterTiming GivenTiming::applied_to(MeterTiming timing) const {
  timing.window = window.value_or(timing.window);
  timing.lag = lag.value_or(timing.lag);
  timing.origin = window || lag ? TimingOrigin::given : timing.origin;
  timing.accuracy = accuracy ? accuracy : timing.accuracy;
  return timing;
}

MeterTiming timing_for(const ChannelTraits& channel, Nanoseconds period, const GivenTiming& given) {
  return given.applied_to({.period = period,
                           .window = channel.window.value_or(period),
                           .origin = channel.window ? TimingOrigin::device : TimingOrigin::period,
                           .accuracy = channel.accuracy});
}

Nanoseconds silence_limit(Nanoseconds period) {
  // Three periods forgive one damaged line; a busy machine can hold a fast meter's reader up for longer.
  return std::max<Nanoseconds>(3 * period, 1s);
}

Nanoseconds typical_interval(std::vector<Nanoseconds> intervals) {
  const auto middle = intervals.begin() + std::ssize(intervals) / 2;
  std::ranges::nth_element(intervals, middle);
  return *middle;
}

}  // namespace wattbench
