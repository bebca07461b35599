#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "machine/counters/families/family.hpp"

namespace wattbench {

/// An event as perf_event_open(2) names it, and the counter that gives its rate.
struct PerfEvent {
  std::string counter;
  std::uint32_t type = 0;
  std::uint64_t config = 0;
};

/// Cycles, instructions and misses of the last-level cache.
std::vector<PerfEvent> hardware_events();

/// Counts the events on every CPU, as one group. If the first cannot be counted, none is.
std::unique_ptr<CounterFamily> perf_event_counters(std::vector<PerfEvent> events);

/// The running totals of one CPU's group.
struct PerfTotals {
  double enabled_ns = 0;
  /// This falls behind while the group takes turns on the processor's counters with other programs' events.
  double running_ns = 0;
  std::vector<double> counts;
};

/// Estimates how often each event happened between two reads, from the time in which it was counted. There is
/// no estimate if the group never had its turn.
std::optional<std::vector<double>> events_between(const PerfTotals& before, const PerfTotals& after);

}  // namespace wattbench
