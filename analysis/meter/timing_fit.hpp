#pragma once

#include <span>
#include <vector>

#include "domain/meter/calibration.hpp"

// A reading is modelled as a delayed moving average of levels that switch at known times.
namespace wattbench {

struct ConditionStretch {
  TimeSpan span;
  /// Counted from 0. Stretches of one condition have one level.
  std::size_t condition = 0;
};

/// What is searched.
struct TimingLimits {
  Nanoseconds longest_window{};
  DurationRange lag;
  /// Whether the assumed timing stands if the readings agree with it, and with many others too.
  bool prefers_assumed = true;

  /// For a meter that is otherwise taken to have this timing.
  static TimingLimits around(const MeterTiming& assumed);
};

/// The stretches are in order and do not overlap. What lies between them is a condition of its own.
TimingFit fit_timing(std::span<const ConditionStretch> stretches, std::vector<Reading> readings,
                     const MeterTiming& assumed, const TimingLimits& limits);

/// Fits a meter's timing to one load that went off and on in turn, and may have run on a little after each
/// pause. The fit of a channel that responds is always used, widened to cover every timing that the readings
/// allow.
TimingFit fit_to_switches(std::span<const Instant> switches, const std::vector<Reading>& readings,
                          const MeterTiming& assumed);

}  // namespace wattbench
