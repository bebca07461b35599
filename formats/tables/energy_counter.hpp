#pragma once

#include "domain/meter/reading.hpp"
#include "domain/meter/stored_series.hpp"

// Turns a file's column of energy into watts.
namespace wattbench {

/// Whether a channel is in joules or watt-hours.
bool holds_energy(const ChannelTraits& channel);

/// Whether a channel's values keep rising, apart from wraps and resets, as an energy counter's do.
bool only_rises(const StoredSeries& series);

/// Gives the mean power between each row of an energy channel and the row before it. The energy may be a
/// running total, or that of each row's own interval.
void derive_watts(const ChannelTraits& channel, const StoredSeries& energy, const DerivedValueSink& sink);

}  // namespace wattbench
