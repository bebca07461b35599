#pragma once

#include <optional>
#include <span>

#include "domain/meter/calibration.hpp"
#include "domain/meter/phase_channel.hpp"

namespace wattbench {

/// As it is in the first of the phases in which the channel was recorded.
std::optional<MeterTiming> first_timing(std::span<const Phase> phases, PhaseChannel& channel);

/// Fits a channel's timing to the changes between the first phases of a recording. Nothing if there are too
/// few.
std::optional<TimingFit> fit_timing_to_phases(std::span<const Phase> phases, PhaseChannel& channel);

}  // namespace wattbench
