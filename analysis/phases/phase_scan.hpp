#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "analysis/meter/screening.hpp"
#include "analysis/phases/alignment.hpp"
#include "analysis/phases/slices.hpp"
#include "analysis/phases/warm_up.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Counts how often each value occurs, to find out whether nearly all readings have the same value.
class ValueCounts {
 public:
  void add(double value, std::size_t count = 1);
  void add(const ValueCounts& other);
  /// Whether at least 90 % of the readings have one value, so that rounding has not averaged out.
  [[nodiscard]] bool is_stuck() const;
  /// How far rounding may have moved the mean of the readings, as a share of half a step.
  [[nodiscard]] double rounding_share() const;
  [[nodiscard]] std::size_t total() const { return total_; }
  [[nodiscard]] const std::unordered_map<double, std::size_t>& counts() const { return counts_; }

 private:
  std::unordered_map<double, std::size_t> counts_;
  std::size_t total_ = 0;
};

/// How many readings were left out for each reason.
using LeftOutCounts = std::map<LeftOut, std::size_t>;

/// Turns the readings around a phase into its mean watts over time.
class PhaseScan {
 public:
  /// `freeze` comes from the scan of the previous phase.
  PhaseScan(TimeSpan phase, const MeterTiming& timing, PhaseRules rules = {},
            std::optional<Freeze> freeze = {})
      : phase_(phase),
        timing_(timing),
        rules_(rules),
        freeze_(freeze),
        heard_(phase.start),
        allowed_last_silence_(timing.longest_silence()),
        finds_warm_up_(rules.holds_steady_load && WarmUp::applies(phase.length(), timing)) {}

  /// Returns the span in which the phase's readings are reported. See also `with_context`.
  [[nodiscard]] TimeSpan reach() const;
  /// Whether a silence is judged by the pace of the readings around it.
  [[nodiscard]] bool judges_pace() const { return rules_.tolerates_holes; }
  /// Takes all the readings at once.
  void add(std::span<const Reading> readings) { add({readings, reach()}); }
  /// Takes the next slice of the readings. Returns the reason, if any, to leave out each of them.
  std::vector<LeftOut> add(const Slice& slice);

  /// Returns the reason why the readings give no result for the phase, if there is one.
  [[nodiscard]] std::optional<PhaseFault> fault() const;
  /// Returns the total length of the phase's holes.
  [[nodiscard]] Nanoseconds missing() const { return all_holes().time; }
  [[nodiscard]] const LeftOutCounts& left_out() const { return left_out_; }
  [[nodiscard]] const std::optional<Freeze>& freeze() const { return freeze_; }
  /// Returns the readings that were left out as impossible.
  [[nodiscard]] std::vector<ReadingRun> unsound_runs() const;

  struct Conclusion {
    PhasePower power;
    /// The weight that all readings have, if they are evenly spaced.
    std::optional<Seconds> equal_weight;
  };

  // The remaining functions are for a phase without a fault.

  /// Searches for the warm-up and takes the mean of what follows it. Each call repeats that search.
  [[nodiscard]] Conclusion conclude() const;
  [[nodiscard]] PhasePower power() const { return conclude().power; }
  /// Returns the weight of every reading of the phase.
  [[nodiscard]] std::vector<ReadingRun> runs(const Conclusion& conclusion) const;
  [[nodiscard]] const ValueCounts& values() const { return values_; }
  /// The largest power of ten, up to 1 W, of which every value is a multiple.
  [[nodiscard]] double step_w() const { return step_w_; }
  /// Whether a meter that reports on change was silent throughout, so that its earlier value was used.
  [[nodiscard]] bool is_carried_over() const { return holds_ && !has_report_; }

 private:
  struct Holes {
    std::size_t count = 0;
    Nanoseconds time{};
    /// The total time from the reading before each hole to the reading after it.
    Nanoseconds silence{};

    void add(Nanoseconds hole_silence, Nanoseconds usual_silence);
  };

  void hear(std::span<const Reading> readings, std::size_t index, const Share& share);
  void use(const Reading& reading, Seconds weight);
  void note(const Reading& reading, const Share& share, LeftOut reason);
  [[nodiscard]] Holes all_holes() const;
  [[nodiscard]] bool is_evenly_spaced(const Totals& used) const;

  TimeSpan phase_;
  MeterTiming timing_;
  PhaseRules rules_;
  std::optional<Freeze> freeze_;
  /// The end of the last sound reading's window, within the phase.
  Instant heard_;
  Nanoseconds allowed_last_silence_;
  bool finds_warm_up_;
  bool holds_ = false;
  bool has_report_ = false;
  Holes holes_;
  Totals between_marks_;
  Totals counted_;
  /// The range of the readings' delay so far, relative to a steady beat of one reading per period.
  Seconds least_delay_{};
  Seconds most_delay_{};
  std::size_t zeros_ = 0;
  double least_step_j_ = HUGE_VAL;
  double step_w_ = 1;
  ValueCounts values_;
  LeftOutCounts left_out_;
  std::vector<ReadingRun> runs_;
  WarmUp warm_up_;
};

}  // namespace wattbench
