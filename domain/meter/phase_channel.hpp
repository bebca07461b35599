#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/text/time.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

/// A reading is screened by comparing it with those up to this many periods before and after it.
constexpr int screening_periods_before = 64;
constexpr int screening_periods_after = 16;

/// Widens a span by the neighbours that its readings are screened and weighted by.
inline TimeSpan with_context(TimeSpan span, const MeterTiming& timing) {
  if (timing.on_change) {
    return {span.start, span.end + timing.longest_silence()};
  }
  return {span.start - screening_periods_before * timing.period,
          span.end + screening_periods_after * timing.period};
}

struct ReadingSlice {
  /// The readings, in the order in which they were reported.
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

  /// Moves to the recording of this phase and returns its timing, if the channel was being recorded then.
  virtual std::optional<MeterTiming> open(const Phase& phase) = 0;
  /// The readings that were reported in the span, including its ends.
  virtual ReadingSlice reported_in(TimeSpan span) = 0;
};

/// Why the analysis gave a reading no weight.
enum class LeftOut : std::uint8_t { no, warm_up, spike, dropout, frozen };

/// Consecutive readings of one phase that the analysis treated alike. The runs of a phase let plain SQL
/// compute its watts again, in far fewer rows than one for each reading.
struct ReadingRun {
  std::int64_t phase_id = 0;
  /// When the first and the last of them were reported.
  TimeSpan reported;
  /// The time that each one stands for. Without a value, that is the time since the previous reading or, if
  /// values hold, the time until the next. Readings with one time stamp share it equally.
  std::optional<Seconds> weight;
  bool holds = false;
  LeftOut left_out = LeftOut::no;
};

}  // namespace wattbench
