#include "workloads/loads/load_cores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// A core below this share of the fastest core's speed is an efficiency core. Cores of one design differ by
/// less, although some may boost higher than others.
constexpr double least_performance_share = 0.75;

cpu_set_t own_affinity() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  return mask;
}

/// Reads a CPU list of the kernel, such as "0-3,8".
bool is_listed(const std::string& list, std::size_t cpu) {
  return std::ranges::any_of(split(list, ','), [number = static_cast<double>(cpu)](const std::string& range) {
    const std::vector<std::string> ends = split(range, '-');
    return to_number(ends.front()).value_or(HUGE_VAL) <= number &&
           number <= to_number(ends.back()).value_or(-1);
  });
}

/// Removes the CPUs that are much slower than the fastest, going by one of their attributes.
void keep_fastest(std::vector<std::size_t>& cpus, const std::filesystem::path& sysfs, const char* attribute) {
  const auto speed_of = [&](std::size_t cpu) {
    return attribute_number(sysfs / fmt::format("devices/system/cpu/cpu{}", cpu) / attribute).value_or(0);
  };
  const double top_speed = speed_of(std::ranges::max(cpus, {}, speed_of));
  std::erase_if(cpus, [&](std::size_t cpu) { return speed_of(cpu) < least_performance_share * top_speed; });
}

std::vector<std::size_t> performance_cores(const cpu_set_t& allowed, const std::filesystem::path& sysfs) {
  // Intel lists its efficiency cores. Arm gives each core a capacity. AMD's compact cores have a lower top
  // clock.
  const std::string intel_efficiency_cores = attribute_text(sysfs / "devices/cpu_atom/cpus");
  std::vector<std::size_t> cpus;
  std::vector<std::size_t> efficient;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) != 0) {
      (is_listed(intel_efficiency_cores, cpu) ? efficient : cpus).push_back(cpu);
    }
  }
  if (cpus.empty()) {
    return efficient;
  }
  keep_fastest(cpus, sysfs, "cpu_capacity");
  keep_fastest(cpus, sysfs, "cpufreq/cpuinfo_max_freq");
  return cpus;
}

/// The quota that one cgroup sets, in cores. Version 2 writes "max" for none, and version 1 writes -1.
double quota_of_group(const std::filesystem::path& group) {
  std::vector<std::string> quota_and_period = split(attribute_text(group / "cpu.max"), ' ');
  if (quota_and_period.size() != 2) {
    quota_and_period = {attribute_text(group / "cpu.cfs_quota_us"),
                        attribute_text(group / "cpu.cfs_period_us")};
  }
  const double cores =
      to_number(quota_and_period[0]).value_or(-1) / to_number(quota_and_period[1]).value_or(1);
  return cores > 0 ? cores : HUGE_VAL;
}

/// The tightest quota of this process's cgroup and its ancestors, in cores.
double quota_cores(const std::filesystem::path& sysfs) {
  double cores = HUGE_VAL;
  for (const std::string& line : split(attribute_text("/proc/self/cgroup"), '\n')) {
    // A line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3 || (!fields[1].empty() && std::ranges::count(split(fields[1], ','), "cpu") == 0)) {
      continue;
    }
    std::filesystem::path group = sysfs / (fields[1].empty() ? "fs/cgroup" : "fs/cgroup/cpu");
    cores = std::min(cores, quota_of_group(group));
    for (const std::filesystem::path& step : std::filesystem::path(line.substr(line.find('/') + 1))) {
      cores = std::min(cores, quota_of_group(group /= step));
    }
  }
  return cores;
}

}  // namespace

LoadCores load_cores(const std::filesystem::path& sysfs) {
  const cpu_set_t allowed = own_affinity();
  LoadCores cores;
  for (const std::size_t cpu : performance_cores(allowed, sysfs)) {
    CPU_SET(cpu, &cores.mask);
  }
  const int count = CPU_COUNT(&cores.mask);
  cores.capacity = std::min(static_cast<double>(count), quota_cores(sysfs));
  if (cores.capacity < count) {
    cores.caveat = fmt::format("runs within the cgroup's CPU quota, which is {:.3g} of the {} CPUs",
                               cores.capacity, CPU_COUNT(&allowed));
  } else if (count < CPU_COUNT(&allowed)) {
    cores.caveat = fmt::format("runs only on the performance cores, which are {} of the {} CPUs", count,
                               CPU_COUNT(&allowed));
  }
  return cores;
}

LoadAffinity::LoadAffinity() : previous_(own_affinity()) {
  const cpu_set_t mask = load_cores().mask;
  sched_setaffinity(0, sizeof mask, &mask);
}

LoadAffinity::~LoadAffinity() { sched_setaffinity(0, sizeof previous_, &previous_); }

}  // namespace wattbench
