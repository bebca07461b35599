#include "base/os/process_stat.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <mutex>

#include "base/os/cpu_usage.hpp"
#include "base/os/sysfs.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

double bytes_in(const std::string& file, IoCount count) {
  const std::string counters = read_text(file).value_or("");
  const auto bytes = [&](std::string_view key) {
    return to_number(field_of(counters, key).value_or("")).value_or(0);
  };
  return count == IoCount::storage ? bytes("read_bytes") + bytes("write_bytes")
                                   : bytes("rchar") + bytes("wchar");
}

}  // namespace

std::optional<ProcessStat> stat_of(int pid) {
  const std::string text = read_text(fmt::format("/proc/{}/stat", pid)).value_or("");
  // The name may itself hold spaces and brackets.
  const auto name_start = text.find('(') + 1;
  const auto name_end = text.rfind(')');
  if (name_end == std::string::npos) {
    return std::nullopt;
  }
  const auto fields = split(trim(std::string_view(text).substr(name_end + 1)), ' ');
  // Numbered as in proc(5).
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
