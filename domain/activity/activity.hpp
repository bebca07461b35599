#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

// Activity counters say how hard each component of a machine works. A counter's name is COMPONENT.QUANTITY,
// or COMPONENT.DEVICE.QUANTITY where a machine can have several devices: "cpu.busy_threads",
// "disk.nvme0n1.read_bytes_per_s", "gpu.0.sm_pct". The table in activity.cpp lists the quantities.
namespace wattbench {

/// The mean of each counter over some time, by name. A counter that is absent or denied has no entry.
using CounterValues = std::map<std::string, double>;

struct ActivitySample {
  TimeSpan span;
  CounterValues values;
  /// The likely values of the counters that were not read, so that a graphics card could sleep. Only live
  /// estimates use them, and they are never stored.
  CounterValues presumed;
};

/// Returns the sample with its presumed values among the others.
ActivitySample with_presumed_values(ActivitySample sample);

/// How a counter relates to power.
enum class CounterRole : std::uint8_t {
  work,   ///< An amount of work, which is zero in an idle component.
  clock,  ///< A frequency, which changes the cost of work but is not work itself.
  awake,  ///< The share of the time that a device is held awake, whether or not it works.
  power   ///< The watts that a built-in sensor reads.
};

struct CounterInfo {
  /// This is "cpu", "memory", "disk", "net" or "gpu". It is empty for a name that is not one of wattbench's
  /// counters, such as a column of a user's table.
  std::string component;
  std::string device;
  std::string quantity;
  CounterRole role = CounterRole::work;
  /// An amount that people quote costs for, in the counter's own unit and in words: 1e8 and "100 MB/s read".
  double quoted_amount = 1;
  std::string quoted_words;
};

CounterInfo counter_info(std::string_view name);

/// The name of a counter. `device` is empty for the CPU and the memory.
std::string counter_name(std::string_view component, std::string_view device, std::string_view quantity);

/// Averages each counter over the part of `span` for which the samples have a value of it.
CounterValues mean_activity(std::span<const ActivitySample> samples, TimeSpan span);

}  // namespace wattbench
