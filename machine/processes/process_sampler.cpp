#include "machine/processes/process_sampler.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/process_stat.hpp"
#include "base/text/text.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {
namespace {

/// A process is usually moved to its cgroup just before it starts a program, which changes its name. Other
/// moves are noticed within this time.
constexpr Nanoseconds oldest_group = 5s;
/// The files of a process that has run for longer than this are read at once.
constexpr Nanoseconds most_unread_cpu_time = 2ms;
/// Each sample also reads the files of this many other processes, starting with those that ran longest.
constexpr std::size_t most_reads_in_turn = 48;

/// The result is in order. It is empty if /proc belongs to another pid namespace, whose ids mean nothing
/// here.
std::vector<int> listed_pids() {
  std::vector<int> pids;
  std::error_code not_listed;
  if (std::filesystem::read_symlink("/proc/self", not_listed) != std::to_string(getpid())) {
    return pids;
  }
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc"), closedir);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only if threads share the stream
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    std::string_view name = entry->d_name;
    if (const auto pid = take_count(name)) {
      pids.push_back(static_cast<int>(*pid));
    }
  }
  std::ranges::sort(pids);
  return pids;
}

std::optional<ProcessRecord::Bytes> storage_bytes_of(int pid) {
  const std::string text = process_file(pid, "io");
  if (text.empty()) {
    return std::nullopt;
  }
  const auto count = [&](std::string_view key) {
    std::string_view rest = std::string_view(text).substr(std::min(text.find(key), text.size()));
    rest.remove_prefix(std::min(key.size(), rest.size()));
    return take_count(rest).value_or(0);
  };
  // A write is cancelled if its file is deleted before the page cache has passed it on.
  return ProcessRecord::Bytes{count("\nread_bytes:"),
                              count("\nwrite_bytes:") - count("\ncancelled_write_bytes:")};
}

/// Version 1 has a line for each hierarchy, and a container or a job may appear in only some of them.
std::string group_of_process(int pid, Grouping grouping) {
  for (const std::string& line : split(process_file(pid, "cgroup"), '\n')) {
    const std::string_view path = std::string_view(line).substr(std::min(line.find('/'), line.size()));
    if (std::string group = group_of_cgroup(path, grouping); !group.empty()) {
      return group;
    }
  }
  return "";
}

}  // namespace

ProcessSampler::ProcessSampler(Grouping grouping, bool reads_storage)
    : grouping_(grouping), reads_storage_(reads_storage) {
  sample();
}

std::vector<Consumer> ProcessSampler::sample() {
  const Instant now = BootClock::now();
  ProcessTable table = known_processes(now);
  // The listing comes second, so that it lacks every child whose time is already in its parent's record.
  const std::vector<int> listed = listed_pids();
  std::erase_if(table, [&](const auto& entry) { return !std::ranges::binary_search(listed, entry.first); });
  for (const int pid : listed) {
    if (auto record = table.contains(pid) ? std::nullopt : record_of(pid, nullptr, now)) {
      table.emplace(pid, std::move(*record));
    }
  }
  return ledger_.advance(std::move(table), now);
}

std::optional<Consumer> ProcessSampler::find(int pid) const {
  const auto found = ledger_.table().find(pid);
  if (found == ledger_.table().end()) {
    return std::nullopt;
  }
  return Consumer{.pid = pid, .name = found->second.name, .group = found->second.group};
}

ProcessTable ProcessSampler::known_processes(Instant now) const {
  const std::set<int> heirs = ledger_.possible_heirs();
  ProcessTable table;
  std::vector<int> to_read;
  std::vector<std::pair<Nanoseconds, int>> barely_run;
  for (const auto& [pid, known] : ledger_.table()) {
    const std::optional<Nanoseconds> own_cpu_time = own_cpu_time_of(pid);
    if (!own_cpu_time) {
      continue;
    }
    table.emplace_hint(table.end(), pid, known)->second.own_cpu_time = *own_cpu_time;
    const Nanoseconds unread = *own_cpu_time - known.cpu_time_when_read;
    if (unread == 0s) {
      continue;
    }
    // A clock that has gone back belongs to a new process with the same id.
    if (*own_cpu_time < known.own_cpu_time || unread > most_unread_cpu_time || heirs.contains(pid)) {
      to_read.push_back(pid);
    } else {
      barely_run.emplace_back(unread, pid);
    }
  }
  std::ranges::sort(barely_run, std::greater());
  barely_run.resize(std::min(barely_run.size(), most_reads_in_turn));
  std::ranges::copy(std::views::values(barely_run), std::back_inserter(to_read));
  for (const int pid : to_read) {
    if (auto record = record_of(pid, &ledger_.table().at(pid), now)) {
      table.at(pid) = std::move(*record);
    } else {
      table.erase(pid);
    }
  }
  return table;
}

std::optional<ProcessRecord> ProcessSampler::record_of(int pid, const ProcessRecord* known,
                                                       Instant now) const {
  const std::optional<Nanoseconds> own_cpu_time = own_cpu_time_of(pid);
  std::optional<ProcessStat> stat = own_cpu_time ? stat_of(pid) : std::nullopt;
  if (!stat) {
    return std::nullopt;
  }
  ProcessRecord record{.name = std::move(stat->name),
                       .parent = stat->parent,
                       .started = Instant(stat->start_ticks * (Nanoseconds(1s) / sysconf(_SC_CLK_TCK))),
                       .own_cpu_time = *own_cpu_time,
                       .children_cpu_time = stat->children_cpu_time,
                       .storage = reads_storage_ ? storage_bytes_of(pid) : std::nullopt,
                       .group_read = now,
                       .cpu_time_when_read = *own_cpu_time};
  const bool is_same = known != nullptr && known->started == record.started;
  if (is_same && !record.storage) {
    // Only root may read a zombie's bytes, and its parent is yet to inherit them.
    record.storage = known->storage;
  }
  // A zombie's cgroup may have been removed.
  if (is_same &&
      (stat->is_zombie || (known->name == record.name && now - known->group_read < oldest_group))) {
    record.group = known->group;
    record.group_read = known->group_read;
  } else if (grouping_ != Grouping::process) {
    record.group = group_of_process(pid, grouping_);
  }
  return record;
}

}  // namespace wattbench
