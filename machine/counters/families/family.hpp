#pragma once

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "machine/counters/activity_sampler.hpp"

namespace wattbench {

/// The activity counters that one interface of the kernel or of a driver provides. The first read of a
/// family may lack the counters that need two.
class CounterFamily {
 public:
  CounterFamily() = default;
  CounterFamily(const CounterFamily&) = delete;
  CounterFamily& operator=(const CounterFamily&) = delete;
  virtual ~CounterFamily() = default;

  /// Adds each counter's mean over `elapsed`, which is the time since the previous call.
  virtual void read(Seconds elapsed, CounterValues& values) = 0;
  /// Adds the likely values of the counters that the last read left out on purpose.
  virtual void presume(CounterValues& /*values*/) const {}

  [[nodiscard]] const std::vector<MissingCounters>& missing() const { return missing_; }

 protected:
  void note_missing(MissingCounters counters) { missing_.push_back(std::move(counters)); }

 private:
  std::vector<MissingCounters> missing_;
};

/// Busy threads, busy cores and the clock. `stat` is in the format of /proc/stat.
std::unique_ptr<CounterFamily> cpu_time_counters(const std::filesystem::path& stat,
                                                 const std::filesystem::path& sysfs);
std::unique_ptr<CounterFamily> disk_counters(const std::filesystem::path& sysfs);
std::unique_ptr<CounterFamily> network_counters(const std::filesystem::path& sysfs);
std::unique_ptr<CounterFamily> rapl_counters();

}  // namespace wattbench
