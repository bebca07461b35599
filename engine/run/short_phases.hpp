#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/phases/load_effects.hpp"
#include "analysis/phases/shared_readings.hpp"
#include "engine/run/runner.hpp"

namespace wattbench {

/// The lead-in that the phases of a campaign's finished blocks had, if any of them ran a load.
std::optional<Nanoseconds> lead_in_of(std::span<const Phase> phases, int finished_blocks);

/// Times the phases of a campaign by its meter and its machine, in place of a fixed length and a fixed wait.
///
/// A phase ends with the report that completes its readings. At first, every phase waits for rest. Those
/// waits show which parts of the machine linger after their load has ended, and only those are waited for
/// later. The first block also shows whether a load is slow to settle, in which case every phase gets a
/// lead-in.
class ShortPhases {
 public:
  /// `lead_in` is that of a resumed campaign's earlier blocks. Every phase lasts at least `least_span`.
  ShortPhases(Bench& bench, const MeterTiming& timing, double resting_w, std::optional<Nanoseconds> lead_in,
              Nanoseconds least_span)
      : bench_(bench),
        timing_(timing),
        least_span_(least_span),
        lead_in_(lead_in.value_or(0s)),
        idle_runs_w_{resting_w},
        is_lead_in_known_(lead_in.has_value()) {}

  /// Sets the time that the readings of each phase must cover from now on.
  void set_length(Nanoseconds length) { length_ = length; }
  /// The longest that the loads of a phase can run, if its readings must cover `length`.
  [[nodiscard]] Nanoseconds longest_run(Nanoseconds length) const;
  [[nodiscard]] Nanoseconds longest_run() const { return longest_run(length_); }

  [[nodiscard]] bool may_share_readings() const { return can_share_readings(timing_); }

  /// Waits until the loads before this condition can no longer affect it. Returns false if the power did not
  /// fall back to rest in time.
  bool await_rest_before(const Condition& next);
  /// Waits, with the loads running, until their power has settled.
  void await_lead_in() { bench_.wait_until(bench_.now() + lead_in_); }
  /// Waits, with the loads running, until a phase that began at `start` has its readings or the meter is
  /// silent.
  void await_readings(const Condition& condition, Instant start);
  /// Whether other programs worked more in this phase than they usually do under its condition. A burst that
  /// is a small part of a slow meter's reading still spoils it.
  bool had_burst(const Phase& phase);
  /// Learns from a phase that was measured and not disturbed. After any other attempt, the next phase waits
  /// for rest.
  void learn_from(const Phase& phase, double watts);

  /// Draws the conclusions of a block. Returns false if its phases began before their power had settled. The
  /// lead-in is then longer, and the block must run again.
  bool accept_block();

 private:
  /// The loads that ran last.
  struct Ended {
    std::set<std::string> parts;
    Instant time;
    double watts = 0;
  };

  [[nodiscard]] double resting_w() const;
  [[nodiscard]] bool needs_rest(const Condition& next) const;
  /// The readings that show the power since the loads ended.
  [[nodiscard]] std::vector<Reading> readings_after(const Ended& ended) const;
  /// The usual time that these parts have taken to come to rest.
  [[nodiscard]] Nanoseconds usual_tail(const std::set<std::string>& parts) const;
  /// Returns the latest level since the loads ended, once that is near rest or the wait is over.
  std::optional<double> watch_for_rest(const Ended& ended, bool is_known);
  [[nodiscard]] bool has_readings(const Condition& condition, Instant start) const;
  void note_after_load(std::set<std::string> parts, double watts);
  void classify_parts();
  [[nodiscard]] bool has_slow_start() const;

  Bench& bench_;
  MeterTiming timing_;
  Nanoseconds length_{};
  Nanoseconds least_span_;
  Nanoseconds lead_in_;
  /// The watts of the latest idle phases. Their mean is the level of rest.
  std::deque<double> idle_runs_w_;
  /// This is empty if it is unknown what ran last.
  std::optional<Ended> ended_;
  /// This is false once the power has stayed far above rest through a long wait.
  bool may_wait_long_ = true;

  /// The fewest cores that other programs have used under each condition, and how far recent phases lay
  /// above.
  std::map<std::string, double> least_other_cores_;
  std::deque<double> extra_cores_;

  /// The first watts after each load had ended.
  std::vector<PartsObservation> after_loads_;
  /// Parts that are in neither set are still being watched.
  std::set<std::string> prompt_parts_;
  std::set<std::string> lingering_parts_;
  std::map<std::string, std::vector<Nanoseconds>> tails_;

  /// For each phase of the first block: its rise, and how far its power moved from its first half to its
  /// second.
  std::vector<PartsObservation> rises_;
  std::vector<PartsObservation> ramps_;
  bool is_lead_in_known_;
};

}  // namespace wattbench
