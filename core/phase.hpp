#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"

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

/// `repeated`: finished, but in a block that was cut short and run again.
enum class PhaseStatus : std::uint8_t { running, done, failed, interrupted, repeated };

struct Phase {
  std::int64_t id = 0;
  std::optional<int> block;
  int attempt = 1;
  std::string condition;
  TimeSpan span;
  PhaseStatus status = PhaseStatus::running;
  /// Why it is not `done`.
  std::string reason;
  std::vector<LoadReport> loads;
};

}  // namespace wattbench
