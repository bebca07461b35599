#include "analysis/energy/energy_scan.hpp"

#include <algorithm>

namespace wattbench {
namespace {

Nanoseconds resolved_time(const MeterTiming& timing) {
  return std::max(timing.window + timing.slack, timing.period);
}

/// Readings within this time of a phase are summed too, in case the lag is wrong by that much.
Nanoseconds timing_doubt(const MeterTiming& timing) {
  return std::max<Nanoseconds>(resolved_time(timing) / 4, 100ms);
}

}  // namespace

Nanoseconds quiet_margin(const MeterTiming& timing) {
  if (timing.on_change) {
    return 0s;
  }
  const Nanoseconds jitter = std::max<Nanoseconds>(timing.period / 4, 150ms);
  return timing_doubt(timing) + timing.window + timing.slack + timing.period + jitter;
}

Nanoseconds least_task_span(const MeterTiming& timing) {
  constexpr int windows = 4;
  return timing.on_change ? 30s : std::max<Nanoseconds>(windows * resolved_time(timing), 1s);
}

TimeSpan EnergyScan::reach() const {
  if (timing_.on_change) {
    return inside_.reach();
  }
  const Nanoseconds margin = quiet_margin(timing_);
  return {phase_.start - margin + timing_.window + timing_.slack + timing_.lag,
          phase_.end + margin + timing_.lag};
}

void EnergyScan::add(const Slice& slice) {
  const std::vector<LeftOut> reasons = inside_.add(slice);
  const Nanoseconds doubt = timing_doubt(timing_);
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    const Reading& reading = slice.readings[index];
    if (after_ || !slice.own.contains({reading.reported, reading.reported})) {
      continue;
    }
    if (reasons[index] != LeftOut::no) {
      was_frozen_ |= reasons[index] == LeftOut::frozen;
      continue;
    }
    const TimeSpan window = timing_.window_of(reading.reported);
    if (window.end <= phase_.start - doubt) {
      before_ = reading;
      summed_until_ = reading.reported;
    } else if (window.start >= phase_.end + doubt) {
      after_ = reading;
      longest_silence_ = std::max(longest_silence_, reading.reported - summed_until_);
    } else {
      joules_ += reading.value * to_seconds(reading.reported - summed_until_);
      longest_silence_ = std::max(longest_silence_, reading.reported - summed_until_);
      summed_until_ = reading.reported;
      ++readings_;
    }
  }
}

std::optional<PhaseFault> EnergyScan::fault() const {
  using enum PhaseFault::Kind;
  if (timing_.on_change) {
    return inside_.fault();
  }
  if (was_frozen_) {
    return PhaseFault{frozen};
  }
  if (!before_ || !after_) {
    return PhaseFault{before_ ? no_reading_after : no_reading_before};
  }
  if (longest_silence_ > timing_.longest_silence()) {
    return PhaseFault{silent, longest_silence_};
  }
  if (readings_ == 0) {
    return PhaseFault{between_readings};
  }
  return joules_ == 0 ? std::optional(PhaseFault{zero}) : std::nullopt;
}

PhaseEnergy EnergyScan::energy() const {
  if (timing_.on_change) {
    const PhasePower power = inside_.power();
    return {.joules = power.watts * to_seconds(phase_.length()),
            .readings_used = power.readings_used,
            .before_w = power.watts,
            .after_w = power.watts};
  }
  // Each reading stands for the time since the one before, centred on its window.
  const Nanoseconds shift = timing_.lag + (timing_.window + timing_.slack - timing_.period) / 2;
  return {.joules = joules_ - before_->value * to_seconds(phase_.start - (before_->reported - shift)) -
                    after_->value * to_seconds(summed_until_ - shift - phase_.end),
          .readings_used = readings_,
          .before_w = before_->value,
          .after_w = after_->value};
}

Nanoseconds EnergyScan::covered() const {
  return timing_.on_change ? phase_.length() : summed_until_ - before_->reported;
}

}  // namespace wattbench
