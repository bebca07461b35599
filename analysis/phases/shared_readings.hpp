#pragma once

#include <functional>
#include <optional>
#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

// On a meter that averages over many seconds, changing the loads takes a small part of one reading. Dropping
// that reading would double a campaign's time, so it is shared between the phase and the time around it.
namespace wattbench {

/// Whether the meter is slow, averages over its whole period, and has a timing that is known well enough.
bool can_share_readings(const MeterTiming& timing);

/// Whether so much of a reading's window lies in the span that the reading can stand for it.
bool lies_mostly_in(TimeSpan window, TimeSpan span);

/// Returns the window of the reading that lies mostly in the phase. There is none if a reading lies wholly in
/// the phase, or if the meter's readings cannot be shared.
std::optional<TimeSpan> shared_window_of(TimeSpan phase, std::span<const Reading> readings,
                                         const MeterTiming& timing);

/// Does the same with the readings of a channel that has been opened for the phase.
std::optional<TimeSpan> shared_window_in(TimeSpan phase, PhaseChannel& channel, const MeterTiming& timing);

/// Corrects the watts of each phase that has a shared window for the time that the window spent outside it.
/// The phases must be in the order in which they ran.
void allow_for_shared_readings(Results& results, std::span<const Phase> phases);

/// Looks for parts of the machine whose power spills into the shared reading after their own, and takes those
/// watts out. A tail that is short beside a reading shows only over many phases, so the campaign may not have
/// waited for it. `steady_w` gives a phase's watts without any creep. Returns whether anything was found.
bool allow_for_spill(Results& results, std::span<const Phase> phases,
                     const std::function<double(const PhasePower&)>& steady_w);

}  // namespace wattbench
