#pragma once

#include <span>
#include <vector>

#include "domain/meter/calibration.hpp"

// A reading is modelled as a delayed moving average of levels that switch at known times.
namespace wattbench {

struct ConditionStretch {
  TimeSpan span;
  /// The condition's index. Stretches of one condition are taken to have the same power.
  std::size_t condition = 0;
};

/// The ranges of window and lag that the fit searches.
struct TimingLimits {
  Nanoseconds longest_window{};
  DurationRange lag;
  /// Whether to keep the assumed timing if it is one of many that agree with the readings.
  bool prefers_assumed = true;

  /// Returns limits that suit a meter with this assumed timing.
  static TimingLimits around(const MeterTiming& assumed);
};

/// The stretches must be in order and must not overlap. The time between them counts as another condition.
TimingFit fit_timing(std::span<const ConditionStretch> stretches, std::vector<Reading> readings,
                     const MeterTiming& assumed, const TimingLimits& limits);

/// Fits a meter's timing to one load that went off and on in turn, and may have run on a little after each
/// pause. The fit of a channel that responds is always used, widened to cover every timing that the readings
/// allow.
TimingFit fit_to_switches(std::span<const Instant> switches, const std::vector<Reading>& readings,
                          const MeterTiming& assumed);

}  // namespace wattbench
