#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "domain/results/interval.hpp"

// A breakdown splits a machine's watts, or a task's joules, into rows that sum to the whole: `idle`,
// `waking`, one row for each component, and `unexplained`.
namespace wattbench {

struct BreakdownRow {
  std::string component;
  /// Watts at an operating point, or the joules of one execution of a task.
  Mean amount;
  /// The shares of a breakdown sum to one.
  double share = 0;
  /// At an operating point, these are the loads that make the component work.
  std::vector<std::string> loads;
};

/// How the CPU's part of the other loads' watts was found. With `none`, it is left in their own rows.
enum class CpuTimeFrom : std::uint8_t { none, loads, counters };

constexpr auto names_of(CpuTimeFrom /*tag*/) { return std::array{"none", "loads", "counters"}; }

/// The loads at whose levels a machine's watts are split.
struct OperatingPoint {
  /// The names of the loads, joined by `+`.
  std::string condition;
  /// If the loads never ran all together, the watts are the sum of the rows and not a reading.
  bool is_measured = false;
  Mean watts;
  CpuTimeFrom cpu_time_from = CpuTimeFrom::none;
  /// Without a waking baseline, `waking` is zero and each load's row includes that cost.
  bool is_waking_measured = false;
  std::vector<BreakdownRow> components;
};

/// What a reader must know about the power model that split the joules of a campaign's tasks.
struct ModelSummary {
  std::string host;
  /// Errors on workloads that were held out of the fit, as shares of the measured watts.
  double mean_error = 0;
  double stated_error = 0;
  /// The model was fitted to the virtual meter.
  bool simulated = false;
};

}  // namespace wattbench
