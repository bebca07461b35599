#include "base/os/cpu_usage.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "base/os/sysfs.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

using CpuCounters = std::map<std::string, Seconds>;

/// The root of cgroup version 2 reports sampled time, so this reads its children, and the clocks of the
/// processes that belong to no child. Those are the kernel's threads, whose clocks any user may read.
CpuCounters counters_below_root(const std::filesystem::path& root) {
  CpuCounters counters;
  for (const std::filesystem::path& group : entries_of(root)) {
    // The file begins "usage_usec NUMBER".
    const std::string first_line = split(word_in(group / "cpu.stat"), '\n').front();
    if (const auto usage_us = to_number(split(first_line, ' ').back())) {
      counters[group.string()] = Seconds(*usage_us * 1e-6);
    }
  }
  for (const std::string& line : split(word_in(root / "cgroup.procs"), '\n')) {
    const auto pid = static_cast<pid_t>(to_number(line).value_or(0));
    clockid_t clock{};
    timespec time{};
    if (pid > 0 && clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0) {
      counters[line] = std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
    }
  }
  return counters;
}

/// The kernel only samples the busy kinds of time. Idling is timed exactly, at least where it outlasts a
/// tick.
Seconds time_not_idle() {
  const std::string text = read_text("/proc/stat").value_or("");
  std::vector<std::string> ticks = split(text.substr(0, text.find('\n')), ' ');
  std::erase(ticks, "");
  double idle_ticks = 0;
  // Idle, waiting for I/O, and taken by a hypervisor.
  for (const std::size_t column : {4U, 5U, 8U}) {
    idle_ticks += column < ticks.size() ? to_number(ticks[column]).value_or(0) : 0;
  }
  return Seconds(BootClock::now().time_since_epoch()) * sysconf(_SC_NPROCESSORS_ONLN) -
         Seconds(idle_ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

}  // namespace

CpuUsage::CpuUsage(std::filesystem::path cgroups) : cgroups_(std::move(cgroups)) {}

Seconds CpuUsage::total() {
  const auto has = [this](const char* file) { return access((cgroups_ / file).c_str(), F_OK) == 0; };
  // In version 1, only the machine's own root has a release agent.
  if (has("cpuacct/release_agent")) {
    return Seconds(number_in(cgroups_ / "cpuacct/cpuacct.usage").value_or(0) * 1e-9);
  }
  // In version 2, only that root lacks a type. Without systemd, short-lived programs run in it and would be
  // missed.
  if (has("cgroup.type") || !has("init.scope/cpu.stat")) {
    return time_not_idle();
  }
  const CpuCounters earlier = std::exchange(counters_, counters_below_root(cgroups_));
  for (const auto& [name, time] : counters_) {
    // A counter that has fallen belongs to a new cgroup or process of the same name.
    const auto before = earlier.find(name);
    total_ += before == earlier.end() || before->second > time ? time : time - before->second;
  }
  return total_;
}

}  // namespace wattbench
