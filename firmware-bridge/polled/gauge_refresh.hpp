#pragma once

#include <optional>

#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

/// A battery's gauge smooths over some seconds, and does not say how many.
constexpr Nanoseconds gauge_window = 5s;

/// Finds how often a battery's gauge measures, from the times at which its value changes.
///
/// A quick gauge's value holds until the next. A slow one's must not be held, because it would carry one
/// phase's power far into the next; each of its values is instead the mean since the one before.
class GaugeRefresh {
 public:
  /// Takes one polled value, and returns whether it is a new measurement.
  bool add(Instant now, double watts);

  [[nodiscard]] Cadence cadence() const;

 private:
  std::optional<double> last_w_;
  Instant first_read_;
  Instant measured_;
  std::optional<Instant> changed_;
  /// The shortest time between two changes.
  std::optional<Nanoseconds> refresh_;
};

}  // namespace wattbench
