#include "domain/meter/reading.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace wattbench {

std::optional<double> Frame::value(std::string_view key) const {
  const auto sample = std::ranges::find(samples, key, &Sample::key);
  return sample == samples.end() ? std::nullopt : std::optional(sample->value);
}

std::vector<std::string> counters_beyond_seen(const std::vector<Sample>& samples) {
  std::vector<std::string> counters;
  for (const Sample& sample : samples) {
    if (sample.key.starts_with(beyond_seen_prefix)) {
      counters.push_back(sample.key.substr(beyond_seen_prefix.size()));
    }
  }
  return counters;
}

Nanoseconds MeterTiming::longest_silence() const {
  // With nothing to report, a stock Tasmota plug still speaks every five minutes.
  return on_change ? std::max<Nanoseconds>(6min, period) : silence_limit(period);
}

MeterTiming GivenTiming::applied_to(MeterTiming timing) const {
  // What the user says about a meter does not describe a model that is recorded beside it, or in its place.
  if (timing.origin == TimingOrigin::model) {
    timing.accuracy = timing.accuracy ? timing.accuracy : accuracy;
    return timing;
  }
  timing.window = window.value_or(timing.window);
  timing.lag = lag.value_or(timing.lag);
  timing.slack = lag ? 0s : timing.slack;
  timing.origin =
      (window || lag) && timing.origin != TimingOrigin::counter ? TimingOrigin::given : timing.origin;
  timing.scale = gain ? Scale{*gain} : timing.scale;
  timing.scale_verified &= !gain;
  timing.accuracy = accuracy ? accuracy : timing.accuracy;
  return timing;
}

std::string ChannelTraits::coverage() const {
  constexpr std::array by_scope{"whatever the file's meter measured",
                                "all that its clamp or plug feeds, at the wall",
                                "the whole machine, as it measures itself",
                                "only what its sensor is wired to",
                                "the CPU only",
                                "the GPU only",
                                "the CPU and the GPU only"};
  return covers.empty() ? by_scope.at(static_cast<std::size_t>(info.scope)) : covers;
}

MeterTiming timing_for(const ChannelTraits& channel, Nanoseconds period, const GivenTiming& given) {
  const TimingOrigin origin = channel.window ? TimingOrigin::device : TimingOrigin::period;
  return given.applied_to({.period = period,
                           .window = channel.window.value_or(period),
                           .slack = channel.slack,
                           .origin = channel.info.is_estimated ? TimingOrigin::model : origin,
                           .on_change = channel.on_change,
                           .accuracy = channel.accuracy,
                           .scale = channel.scale});
}

Nanoseconds silence_limit(Nanoseconds period) {
  // Three periods forgive one damaged line; a busy machine can hold a fast meter's reader up for longer.
  return std::max<Nanoseconds>(3 * period, 1s);
}

double decimal_step(double value, double coarsest) {
  constexpr double finest = 1.5e-6;
  double step = coarsest;
  while (step > finest && std::abs(value / step - std::round(value / step)) >= 1e-4) {
    step = 1 / std::round(10 / step);
  }
  return step;
}

Nanoseconds typical_interval(std::vector<Nanoseconds> intervals) {
  const auto middle = intervals.begin() + std::ssize(intervals) / 2;
  std::ranges::nth_element(intervals, middle);
  return *middle;
}

}  // namespace wattbench
