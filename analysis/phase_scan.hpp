#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "analysis/warm_up.hpp"
#include "core/results.hpp"

namespace wattbench {

/// How often each value came, as far as is needed to see whether one of them is nearly all.
class ValueCounts {
 public:
  void add(double value, std::size_t count = 1);
  void add(const ValueCounts& other);
  /// At least 90 % are one value, so rounding has not averaged out.
  [[nodiscard]] bool is_stuck() const;
  [[nodiscard]] const std::unordered_map<double, std::size_t>& counts() const { return counts_; }

 private:
  std::unordered_map<double, std::size_t> counts_;
  std::size_t total_ = 0;
};

constexpr std::string_view zero_fault = "the channel read zero throughout";

/// Turns the readings around a phase into its watts. They may come in pieces, unless the meter reports on
/// change.
class PhaseScan {
 public:
  PhaseScan(TimeSpan phase, const MeterTiming& timing)
      : phase_(phase),
        timing_(timing),
        heard_(phase.start),
        finds_warm_up_(WarmUp::applies(phase.length(), timing)) {}

  /// When the readings that matter to it are reported.
  [[nodiscard]] TimeSpan reach() const;
  void add(std::span<const Reading> readings);

  /// Why they cannot speak for the phase: the meter fell silent, there is no whole one, or all are zero.
  [[nodiscard]] std::optional<std::string> fault(Nanoseconds forgiven_silence = 0s) const;
  [[nodiscard]] Nanoseconds longest_silence() const {
    return std::max(longest_silence_, phase_.end - heard_);
  }

  /// The rest are for a phase without a fault.
  [[nodiscard]] PhasePower power() const;
  [[nodiscard]] const ValueCounts& values() const { return values_; }
  /// The largest power of ten, up to 1 W, of which every value is a multiple.
  [[nodiscard]] double step_w() const { return step_w_; }
  /// A meter that reports on change said nothing in the phase, so this is its value from before.
  [[nodiscard]] bool is_carried_over() const { return is_carried_over_; }

 private:
  struct Sum {
    double watts = 0;
    std::size_t count = 0;
  };

  void use(double watts);

  TimeSpan phase_;
  MeterTiming timing_;
  Instant heard_;
  bool finds_warm_up_;
  Nanoseconds longest_silence_{};
  Sum between_marks_;
  Sum whole_;
  std::optional<double> held_w_;
  bool is_carried_over_ = false;
  bool is_all_zero_ = true;
  double step_w_ = 1;
  ValueCounts values_;
  WarmUp warm_up_;
};

}  // namespace wattbench
