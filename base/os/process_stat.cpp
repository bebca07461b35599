#include "base/os/process_stat.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <mutex>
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
    const std::string first_line = split(attribute_text(group / "cpu.stat"), '\n').front();
    if (const auto usage_us = to_number(split(first_line, ' ').back())) {
      counters[group.string()] = Seconds(*usage_us * 1e-6);
    }
  }
  for (const std::string& line : split(attribute_text(root / "cgroup.procs"), '\n')) {
    const auto pid = static_cast<pid_t>(to_number(line).value_or(0));
    clockid_t clock{};
    timespec time{};
    if (pid > 0 && clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0) {
      counters[line] = std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
    }
  }
  return counters;
}

/// Returns the total time minus the idle time. The kernel only samples the busy times, but it measures idle
/// time exactly, at least where that outlasts a tick.
Seconds time_not_idle() {
  const std::string text = read_text("/proc/stat").value_or("");
  std::vector<std::string> ticks = split(text.substr(0, text.find('\n')), ' ');
  std::erase(ticks, "");
  double idle_ticks = 0;
  // These columns are the time spent idle, waiting for I/O, and stolen by a hypervisor.
  for (const std::size_t column : {4U, 5U, 8U}) {
    idle_ticks += column < ticks.size() ? to_number(ticks[column]).value_or(0) : 0;
  }
  return Seconds(BootClock::now().time_since_epoch()) * sysconf(_SC_NPROCESSORS_ONLN) -
         Seconds(idle_ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

double bytes_in(const std::string& file, IoCount count) {
  const std::string counters = read_text(file).value_or("");
  const auto bytes = [&](std::string_view key) {
    return to_number(field_of(counters, key).value_or("")).value_or(0);
  };
  return count == IoCount::storage ? bytes("read_bytes") + bytes("write_bytes")
                                   : bytes("rchar") + bytes("wchar");
}

}  // namespace

CpuUsage::CpuUsage(std::filesystem::path cgroups) : cgroups_(std::move(cgroups)) {}

Seconds CpuUsage::total() {
  const auto has = [this](const char* file) { return access((cgroups_ / file).c_str(), F_OK) == 0; };
  // In version 1, only the machine's own root has a release agent.
  if (has("cpuacct/release_agent")) {
    return Seconds(attribute_number(cgroups_ / "cpuacct/cpuacct.usage").value_or(0) * 1e-9);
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

std::optional<ProcessStat> stat_of(int pid) {
  const std::string text = read_text(fmt::format("/proc/{}/stat", pid)).value_or("");
  // The name may itself hold spaces and brackets.
  const auto name_start = text.find('(') + 1;
  const auto name_end = text.rfind(')');
  if (name_end == std::string::npos) {
    return std::nullopt;
  }
  const auto fields = split(trim(std::string_view(text).substr(name_end + 1)), ' ');
  // The fields are numbered as in proc(5).
  const auto field = [&](std::size_t number) { return std::stoll(fields.at(number - 3)); };
  const auto ticks = static_cast<double>(field(14) + field(15) + field(16) + field(17));
  return ProcessStat{.name = text.substr(name_start, name_end - name_start),
                     .is_zombie = fields.at(0) == "Z",
                     .parent = static_cast<int>(field(4)),
                     .cpu_time = Seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK))),
                     .start_ticks = field(22)};
}

std::map<int, ProcessStat> all_processes() {
  std::map<int, ProcessStat> all;
  for (const std::filesystem::path& entry : entries_of("/proc")) {
    const auto pid = static_cast<int>(to_number(entry.filename().string()).value_or(0));
    if (auto stat = pid > 0 ? stat_of(pid) : std::nullopt) {
      all.emplace(pid, std::move(*stat));
    }
  }
  return all;
}

Seconds machine_cpu_time() {
  static std::mutex mutex;
  static CpuUsage usage(sysfs_root() / "fs/cgroup");
  const std::lock_guard lock(mutex);
  return usage.total();
}

double io_bytes(int pid, IoCount count) { return bytes_in(fmt::format("/proc/{}/io", pid), count); }

double worker_io_bytes(int pid, IoCount count) {
  const double all_threads = io_bytes(pid, count);
  return all_threads - bytes_in(fmt::format("/proc/{0}/task/{0}/io", pid), count);
}

}  // namespace wattbench
