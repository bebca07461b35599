#pragma once

#include <string>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

struct DurationRange {
  Nanoseconds low{};
  Nanoseconds high{};
};

/// A meter's timing, as fitted to a known pattern of loads. The ranges are about 95 %.
struct TimingFit {
  Nanoseconds period{};
  Nanoseconds window{};
  Nanoseconds lag{};
  /// How stale a repeated value can be, in a file that polled a sensor faster than it refreshes.
  Nanoseconds slack{};
  DurationRange window_range;
  DurationRange lag_range;
  /// The share of the readings' variance that the pattern explains.
  double r_squared = 0;
  /// The standard deviation of a reading under the first condition, and the rise to the second.
  double noise_w = 0;
  double rise_w = 0;
  /// Whether the channel clearly follows the pattern.
  bool responds = false;
  /// Whether the fit is more precise than the device's known window or period, and so replaces it.
  bool is_used = false;

  [[nodiscard]] MeterTiming applied_to(MeterTiming timing) const {
    if (is_used) {
      timing.window = window;
      timing.lag = lag;
      timing.slack = slack;
      timing.origin = TimingOrigin::fitted;
    }
    return timing;
  }
};

struct ChannelFit {
  std::string source;
  std::string key;
  TimingFit fit;
};

/// What a meter printed under a known load, and the scale that follows from this and the points before it.
struct Reference {
  std::string source;
  std::string key;
  double true_w = 0;
  double printed = 0;
  Scale scale;
  std::size_t points = 1;
  /// Whether the points fix the gain. A point at zero alone does not.
  bool verifies_scale = false;
  /// The product of the channel's options `gain`, `turns` and `reversed`. Another value means another wiring.
  double given_gain = 1;
};

/// A power supply's input against its output: input = c0 + c1 x + c2 x^2.
struct SupplyCurve {
  double c0_w = 0;
  double c1 = 1;
  double c2_per_w = 0;
  /// These two describe the fit, if the curve was fitted.
  std::size_t points = 0;
  double mean_error_w = 0;
};

}  // namespace wattbench
