#pragma once

#include <optional>
#include <span>

#include "domain/meter/calibration.hpp"
#include "domain/meter/phase_channel.hpp"

namespace wattbench {

/// Returns the channel's timing in the first phase in which it was recorded.
std::optional<MeterTiming> first_timing(std::span<const Phase> phases, PhaseChannel& channel);

/// Fits a channel's timing to the changes between a recording's first phases, if there are enough of them.
std::optional<TimingFit> fit_timing_to_phases(std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
