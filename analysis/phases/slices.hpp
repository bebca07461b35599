#pragma once

#include <functional>
#include <optional>
#include <span>

#include "domain/meter/phase_channel.hpp"

namespace wattbench {

/// A piece of a channel's readings, in the order reported.
struct Slice {
  std::span<const Reading> readings;
  /// Only the readings in this span belong to the slice. The others are context for judging them.
  TimeSpan own;
  std::span<const TimeSpan> gaps;
  std::optional<double> resolution_w;
};

/// Visits the readings that were reported in `reach`, a piece at a time so that no phase is too long for
/// memory. With `judges_pace`, a slice that has a long silence also gets the neighbours that `cadence_at`
/// needs, although a slow logger made them far outside the usual context.
void read_in_slices(PhaseChannel& channel, TimeSpan reach, const MeterTiming& timing,
                    const std::function<void(const Slice&)>& visit, bool judges_pace = false);

}  // namespace wattbench
