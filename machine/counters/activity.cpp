#include "machine/counters/activity.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "machine/counters/live_counts.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kernel_load = "wattbench-load";

Processes processes_under(std::optional<int> root_pid, const Processes& all) {
  Processes watched;
  for (const auto& [pid, stat] : all) {
    int ancestor = pid;
    for (std::size_t steps = 0;
         root_pid && ancestor != root_pid && all.contains(ancestor) && steps < all.size(); ++steps) {
      ancestor = all.at(ancestor).parent;
    }
    if (!root_pid || ancestor == root_pid) {
      watched.emplace(pid, stat);
    }
  }
  return watched;
}

bool is_network_load(int pid, const ProcessStat& stat) {
  return stat.name == "iperf3" &&
         read_text(fmt::format("/proc/{}/cmdline", pid)).value_or("").find("--client") != std::string::npos;
}

FileDescriptor open_live_counts(int pid) {
  for (const fs::path& link : entries_of(fmt::format("/proc/{}/fd", pid))) {
    std::error_code closed;
    if (fs::read_symlink(link, closed).string().find(LiveCounts::memory_file_name) != std::string::npos) {
      return FileDescriptor(open(link.c_str(), O_RDONLY | O_CLOEXEC));
    }
  }
  return {};
}

/// A total can dip while a child passes from its own line in /proc to its parent's.
double advance(double& total, double now) { return std::max(0.0, now - std::exchange(total, now)); }

}  // namespace

ActivityProbe::ActivityProbe(std::optional<int> root_pid) : root_pid_(root_pid) { sample(all_processes()); }

Utilisation ActivityProbe::sample(const Processes& all) {
  double cpu_s = 0;
  double disk_bytes = 0;
  std::set<int> kernel_loads;
  std::set<int> network_loads;
  for (const auto& [pid, stat] : processes_under(root_pid_, all)) {
    // A meter does not draw from the socket that it measures.
    if (root_pid_ && (pid != getpid() || pid == root_pid_)) {
      cpu_s += stat.cpu_time.count();
      disk_bytes += io_bytes(pid, IoCount::storage);
    }
    if (stat.name == kernel_load) {
      kernel_loads.insert(pid);
    } else if (is_network_load(pid, stat)) {
      network_loads.insert(pid);
    }
  }
  const Instant now = BootClock::now();
  if (!root_pid_) {
    cpu_s = machine_cpu_time().count();
    disk_bytes = drives_.read_bytes() + drives_.written_bytes();
  }
  const LoadTotals work = new_work(kernel_loads);
  const double elapsed_s = to_seconds(now - std::exchange(sampled_, now));
  const double cores = root_pid_ ? usable_cores() : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  return {.cpu_share = advance(cpu_s_, cpu_s) / elapsed_s / cores,
          .memory_bytes_per_s = work.memory_bytes / elapsed_s,
          .disk_bytes_per_s = advance(disk_bytes_, disk_bytes) / elapsed_s,
          .net_bits_per_s = new_traffic_bits(network_loads) / elapsed_s,
          .gpu_share = work.gpu_s / elapsed_s};
}

void ActivityProbe::count_traffic() {
  for (auto& [pid, counted_bits] : counted_bits_by_pid_) {
    unsampled_bits_ += advance(counted_bits, 8 * io_bytes(pid, IoCount::calls));
  }
}

double ActivityProbe::new_traffic_bits(const std::set<int>& network_loads) {
  std::erase_if(counted_bits_by_pid_, [&](const auto& load) { return !network_loads.contains(load.first); });
  for (const int pid : network_loads) {
    counted_bits_by_pid_.try_emplace(pid);
  }
  count_traffic();
  return std::exchange(unsampled_bits_, 0);
}

ActivityProbe::LoadTotals ActivityProbe::new_work(const std::set<int>& kernel_loads) {
  LoadTotals work;
  for (const int pid : kernel_loads) {
    if (WatchedLoad& load = loads_[pid]; !load.live_counts.is_open()) {
      load.live_counts = open_live_counts(pid);
    }
  }
  for (auto& [pid, load] : loads_) {
    if (LiveCounts counts{}; pread(load.live_counts.get(), &counts, sizeof counts, 0) == sizeof counts) {
      work.memory_bytes += advance(load.counted.memory_bytes, static_cast<double>(counts.memory_bytes));
      work.gpu_s += advance(load.counted.gpu_s, static_cast<double>(counts.gpu_busy_ns) * 1e-9);
    }
  }
  std::erase_if(loads_, [&](const auto& load) { return !kernel_loads.contains(load.first); });
  return work;
}

}  // namespace wattbench
