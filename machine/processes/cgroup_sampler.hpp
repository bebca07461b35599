#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"
#include "domain/activity/consumer.hpp"

namespace wattbench {

/// Follows the CPU time and disk traffic of each systemd unit, container or Slurm job, in cgroups of version
/// 1 or 2. It needs no sight of their processes.
class CgroupSampler {
 public:
  /// `sysfs` is /sys, or a folder that stands in for it.
  CgroupSampler(std::filesystem::path sysfs, Grouping grouping);

  /// Returns every group that exists, with its usage since the previous call, or since the sampler was made.
  std::vector<Consumer> sample();

  /// Returns the group of the latest sample that holds a process, without its usage. It reads the cgroups'
  /// own lists, so it also finds a process that /proc hides.
  [[nodiscard]] std::optional<Consumer> find(int pid) const;

 private:
  struct Totals {
    double cpu_s = 0;
    double read_bytes = 0;
    double written_bytes = 0;
  };
  struct Cgroup {
    std::string group;
    Totals totals;
  };
  /// The outermost cgroup of each group, by its path in the hierarchy.
  using Cgroups = std::map<std::string, Cgroup>;

  void collect(const std::string& path, Cgroups& cgroups);
  Totals totals_of(const std::string& path);
  bool is_physical_disk(const std::string& device_number);

  std::filesystem::path sysfs_;
  Grouping grouping_;
  bool is_version_2_;
  std::filesystem::path cpu_root_;
  std::map<std::string, bool> is_physical_;
  Cgroups cgroups_;
  Instant sampled_;
};

}  // namespace wattbench
