#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {

/// What one load was asked to do in one phase, and what it did.
struct LoadReport {
  std::string load;
  std::string rate_unit;
  /// Nothing when it ran flat out.
  std::optional<double> asked_rate;
  /// The share of the measured maximum that `asked_rate` stood for.
  std::optional<double> asked_share;
  double rate = 0;
  std::string work_unit;
  double work = 0;
  Seconds elapsed{};
  Seconds cpu_time{};
  /// From when the load was known to be working until it was told to stop. This contains the phase's own
  /// span. Tasks have none, and neither have the phases of format 1.
  std::optional<TimeSpan> span;
};

struct Metric {
  std::string load;
  std::string name;
  std::string unit;
  double value = 0;
};

/// The absolute level found for a load before a campaign. A resumed campaign runs at the same one.
struct LoadSize {
  /// Nothing means flat out.
  std::optional<double> rate;
  std::optional<double> maximum;
  int workers = 1;
  /// The share of all cores' time that it took at this level.
  double cpu_share = 0;
};

/// How things stood around a phase, as far as the machine and its meter say.
struct Surroundings {
  /// CPU time that went to other programs, for each second of the phase.
  std::optional<double> other_cores;
  /// The highest of each, at its end.
  std::optional<double> temperature_c;
  std::optional<double> clock_hz;
  std::optional<double> gpu_temperature_c;
  std::optional<double> gpu_clock_hz;
  /// 1 if a processor held itself back for heat or power, and otherwise 0.
  std::optional<double> throttled;
  std::optional<double> mains_v;
  std::optional<double> apparent_va;
};

/// `repeated`: finished, but in a block that was cut short and run again. `disturbed`: run again because of
/// other programs.
enum class PhaseStatus : std::uint8_t { running, done, failed, interrupted, repeated, disturbed };

/// Marks written with few decimals can overlap by a rounding step.
constexpr Nanoseconds overlap_tolerance = 10ms;

struct Phase {
  std::int64_t id = 0;
  std::optional<int> block;
  int attempt = 1;
  Condition condition;
  TimeSpan span;
  PhaseStatus status = PhaseStatus::running;
  /// Why it is not `done`.
  std::string reason;
  std::vector<LoadReport> loads;
  Surroundings surroundings;
  /// Whatever was reported beyond `loads`.
  std::vector<Metric> metrics;
};

}  // namespace wattbench
