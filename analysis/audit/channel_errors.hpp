#pragma once

#include <optional>
#include <span>

#include "analysis/audit/power_signal.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/results/audit.hpp"

namespace wattbench {

/// Compares a channel with the reference, from the start of the first phase to the end of the last, or
/// throughout if there are none. The phases must be in order of time, and their blocks give the intervals.
/// `step_w` is the channel's step, or zero. The result is empty if the two have no readings at the same time.
std::optional<ChannelErrors> compare_with_reference(const ChannelSeries& channel,
                                                    const ChannelSeries& reference,
                                                    std::span<const Phase> phases, double step_w);

}  // namespace wattbench
