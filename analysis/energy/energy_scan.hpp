#pragma once

#include <optional>
#include <span>

#include "analysis/phases/phase_scan.hpp"

namespace wattbench {

/// Returns how long the machine must stay quiet on each side of a task, so that a whole reading shows the
/// power there.
Nanoseconds quiet_margin(const MeterTiming& timing);

/// Returns the shortest useful phase. A shorter task is repeated until it lasts this long.
Nanoseconds least_task_span(const MeterTiming& timing);

/// Turns the readings around a phase into its joules. It sums every reading that the phase can have touched,
/// and takes out the time outside it at the power that the next reading on each side shows. An error in the
/// lag therefore moves energy between the readings summed, and loses none.
class EnergyScan {
 public:
  EnergyScan(TimeSpan phase, const MeterTiming& timing, PhaseRules rules = {},
             std::optional<Freeze> freeze = {})
      : phase_(phase), timing_(timing), inside_(phase, timing, rules, freeze) {}

  /// Returns the span in which the readings that this scan needs are reported.
  [[nodiscard]] TimeSpan reach() const;
  void add(std::span<const Reading> readings) { add({readings, reach()}); }
  void add(const Slice& slice);

  [[nodiscard]] std::optional<PhaseFault> fault() const;
  [[nodiscard]] const std::optional<Freeze>& freeze() const { return inside_.freeze(); }
  /// The scan of the readings that lie wholly inside the phase.
  [[nodiscard]] const PhaseScan& inside() const { return inside_; }

  /// This function and the next require a phase without a fault.
  [[nodiscard]] PhaseEnergy energy() const;
  /// Returns the total time that the summed readings represent.
  [[nodiscard]] Nanoseconds covered() const;

 private:
  TimeSpan phase_;
  MeterTiming timing_;
  /// A meter that reports on change does not show a phase's edges, so the mean from this scan is used.
  PhaseScan inside_;
  std::optional<Reading> before_;
  std::optional<Reading> after_;
  Instant summed_until_;
  Nanoseconds longest_silence_{};
  double joules_ = 0;
  std::size_t readings_ = 0;
  bool was_frozen_ = false;
};

}  // namespace wattbench
