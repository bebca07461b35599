#pragma once

#include <span>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"
#include "domain/results/results.hpp"

// Which readings belong to a phase, and how much of its time each one stands for. Readings come in the order
// reported.
namespace wattbench {

/// What is known about a phase beyond its span.
struct PhaseRules {
  /// One steady load ran through the phase, so its start may be left out as a warm-up or as the meter's late
  /// news.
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

/// One reading's part in a phase.
struct Share {
  /// Whether it speaks for the phase at all. The weight of one that does not is zero.
  bool belongs = false;
  Seconds weight{};
  /// The weight is what a `ReadingRun` without one implies.
  bool has_implied_weight = false;
  /// When values hold: the time next to this reading, within the phase, for which none speaks.
  Nanoseconds hole{};
};

/// Whether each value counts for as long as it held. Otherwise a reading counts if it lies wholly inside the
/// phase, for the time since the reading before it.
bool holds_values(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing);

/// The share of each reading when values hold. No value holds into one of the recorded `gaps`, which are in
/// order.
std::vector<Share> held_shares(TimeSpan phase, std::span<const Reading> readings,
                               std::span<const TimeSpan> gaps, const MeterTiming& timing, PhaseRules rules);

/// The share of each reading when readings are means. Their holes are left to `PhaseScan`.
std::vector<Share> whole_shares(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing,
                                PhaseRules rules);

/// The longest time without a reading that is no hole, next to the reading with this index.
Nanoseconds allowed_silence(std::span<const Reading> readings, std::size_t index, const MeterTiming& timing,
                            PhaseRules rules);

/// The shortest phase that is sure to hold a whole reading.
Nanoseconds shortest_phase(const MeterTiming& timing);

}  // namespace wattbench
