#pragma once

#include <span>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"
#include "domain/results/results.hpp"

// Decides which readings belong to a phase, and how much of its time each one represents. Readings must be in
// the order in which they were reported.
namespace wattbench {

/// The assumptions under which a phase is analysed.
struct PhaseRules {
  /// One steady load ran throughout, so the start may be left out to allow for a warm-up or a late report.
  bool holds_steady_load = true;
  /// The phase cannot be run again, so short holes are tolerated, and its logger may have changed pace.
  bool tolerates_holes = false;
  /// The channel holds watts, so readings that no power meter could give are left out.
  bool is_screened = true;
  /// The readings were stamped as they arrived, so their times have the jitter of the link and of this
  /// machine.
  bool has_arrival_jitter = true;
};

PhaseRules rules_for(const Campaign& campaign, const Phase& phase);

/// One reading's contribution to a phase.
struct Share {
  /// Whether the reading belongs to the phase. If it does not, its weight is zero.
  bool belongs = false;
  Seconds weight{};
  /// The weight equals the default that a `ReadingRun` has when it stores no weight.
  bool has_implied_weight = false;
  /// For held values: the time next to this reading, within the phase, that no reading covers.
  Nanoseconds hole{};
};

/// Whether each value counts for as long as it held. Otherwise a reading counts if it lies wholly inside the
/// phase, for the time since the reading before it.
bool holds_values(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing);

/// Returns each reading's share when values hold. No value holds into one of the `gaps`, which are sorted.
std::vector<Share> held_shares(TimeSpan phase, std::span<const Reading> readings,
                               std::span<const TimeSpan> gaps, const MeterTiming& timing, PhaseRules rules);

/// Returns each reading's share when readings are means. `PhaseScan` finds the holes between them.
std::vector<Share> whole_shares(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing,
                                PhaseRules rules);

/// Returns the longest silence next to this reading that does not count as a hole.
Nanoseconds allowed_silence(std::span<const Reading> readings, std::size_t index, const MeterTiming& timing,
                            PhaseRules rules);

/// Returns the length of the shortest phase that is sure to hold a whole reading.
Nanoseconds shortest_phase(const MeterTiming& timing);

/// Finds the frames that were delayed on their way from a meter that numbers its reports.
///
/// A report was made no later than the arrival of a later report, less the periods between the two. A delay
/// is therefore only concluded from the catching up that follows it, and a meter that pauses is left alone.
std::vector<FrameDelay> find_delays(std::span<const CountedArrival> arrivals);

}  // namespace wattbench
