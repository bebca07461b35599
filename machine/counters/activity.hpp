#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/os/file_descriptor.hpp"
#include "base/os/process_stat.hpp"
#include "base/text/time.hpp"
#include "machine/counters/traffic.hpp"

namespace wattbench {

using Processes = std::map<int, ProcessStat>;

/// How hard each component works.
struct Utilisation {
  /// The share of all the cores' time.
  double cpu_share = 0;
  double memory_bytes_per_s = 0;
  double disk_bytes_per_s = 0;
  double net_bits_per_s = 0;
  /// The share of the GPU's maximum rate.
  double gpu_share = 0;
};

/// Watches the whole machine, or one process and its descendants. CPU and disk come from the kernel's
/// counters; memory, network and GPU from the running loads' own, which only their user or root can read.
class ActivityProbe {
 public:
  explicit ActivityProbe(std::optional<int> root_pid);

  /// The mean since the last call. Probes share one listing of `all` processes, which is slow to make.
  Utilisation sample(const Processes& all);

  [[nodiscard]] bool sees_network_load() const { return !counted_bits_by_pid_.empty(); }
  /// iperf3's counts vanish when it ends, so its traffic since the last call of this or `sample` is lost.
  void count_traffic();

 private:
  struct LoadTotals {
    double memory_bytes = 0;
    double gpu_s = 0;
  };

  struct WatchedLoad {
    /// The file is kept open, so that a load's last work still counts after it has ended.
    FileDescriptor live_counts;
    LoadTotals counted;
  };

  LoadTotals new_work(const std::set<int>& kernel_loads);
  double new_traffic_bits(const std::set<int>& network_loads);

  std::optional<int> root_pid_;
  DriveTraffic drives_{"/sys"};
  Instant sampled_;
  double cpu_s_ = 0;
  double disk_bytes_ = 0;
  std::map<int, WatchedLoad> loads_;
  std::map<int, double> counted_bits_by_pid_;
  double unsampled_bits_ = 0;
};

}  // namespace wattbench
