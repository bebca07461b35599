#pragma once

#include <optional>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

struct ReadingSlice {
  /// In the order reported.
  std::vector<Reading> readings;
  /// The meter's step, where a gain hides it from the values.
  std::optional<double> resolution_w;
  /// The recorded gaps, in order. Only a meter that reports on change needs them, since its silence shows
  /// none.
  std::vector<TimeSpan> gaps;
};

/// One channel of a campaign, read a piece at a time so that no phase is too long for memory.
class PhaseChannel {
 public:
  virtual ~PhaseChannel() = default;

  /// Moves to the recording of this phase, and gives its timing. Nothing if the channel was not being
  /// recorded then.
  virtual std::optional<MeterTiming> open(const Phase& phase) = 0;
  /// Both ends count.
  virtual ReadingSlice reported_in(TimeSpan span) = 0;
};

}  // namespace wattbench
