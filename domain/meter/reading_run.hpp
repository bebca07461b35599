#pragma once

#include <cstdint>
#include <optional>

#include "base/text/time.hpp"

namespace wattbench {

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
