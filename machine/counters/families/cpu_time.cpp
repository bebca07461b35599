#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "base/os/sysfs.hpp"
#include "machine/counters/families/family.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {
namespace {

/// Returns the ticks in which each online CPU did no work, by the CPU's number. The kernel only samples the
/// busy times, but it measures idle time exactly.
std::map<int, double> resting_ticks_in(std::string_view stat) {
  constexpr std::string_view line_start = "\ncpu";
  constexpr std::size_t idle = 3;
  constexpr std::size_t waiting_for_io = 4;
  constexpr std::size_t stolen = 7;
  std::map<int, double> resting;
  // The first line, which this skips, sums the others.
  for (std::size_t at = stat.find('\n');
       at != std::string_view::npos && stat.substr(at).starts_with(line_start); at = stat.find('\n')) {
    stat.remove_prefix(at + line_start.size());
    const auto cpu = static_cast<int>(take_count(stat).value_or(0));
    std::array<double, stolen + 1> ticks{};
    for (double& column : ticks) {
      column = take_count(stat).value_or(0);
    }
    // A sandbox such as gVisor lists CPUs whose times are always zero.
    if (std::reduce(ticks.begin(), ticks.end()) > 0) {
      resting[cpu] = ticks[idle] + ticks[waiting_for_io] + ticks[stolen];
    }
  }
  return resting;
}

class CpuTimeCounters final : public CounterFamily {
 public:
  CpuTimeCounters(const std::filesystem::path& stat, const std::filesystem::path& sysfs)
      : stat_(stat), folder_(sysfs / "devices/system/cpu") {
    count_busy_time({});
    if (threads_.empty()) {
      note_missing({"CPU time", stat.string() + " counts no time here",
                    "A power model cannot follow the CPU's work, except by RAPL or hardware counters.",
                    "run wattbench outside the sandbox"});
      return;
    }
    if (threads_.begin()->second.core.empty()) {
      note_missing({"busy cores", "/sys does not say which threads share a core",
                    "A power model charges a core's second thread as much as its first."});
    }
    if (!clock_hz()) {
      note_missing({"CPU clock", "the kernel has no cpufreq driver here, as in most virtual machines",
                    "A power model cannot tell work at a high clock from cheaper work at a low one."});
    }
  }

  void read(Seconds elapsed, CounterValues& values) override {
    count_busy_time(elapsed);
    if (threads_.empty()) {
      return;
    }
    double busy_threads = 0;
    // A core is idle while all its threads are, and they are taken to be busy independently.
    std::map<std::string_view, double> busy_share_of_core;
    for (const auto& [cpu, thread] : threads_) {
      busy_threads += thread.busy_share;
      double& core_share = busy_share_of_core[thread.core];
      core_share += (1 - core_share) * thread.busy_share;
    }
    values["cpu.busy_threads"] = busy_threads;
    if (!busy_share_of_core.contains("")) {
      double& busy_cores = values["cpu.busy_cores"] = 0;
      for (const auto& [core, share] : busy_share_of_core) {
        busy_cores += share;
      }
    }
    if (const auto hz = clock_hz()) {
      values["cpu.clock_hz"] = *hz;
    }
  }

 private:
  struct Thread {
    /// The list of the threads of its core, which serves as the core's name.
    std::string core;
    std::optional<KernelFile> clock_khz;
    double resting_ticks = 0;
    /// The busy time that rounding to ticks put outside the last sample's bounds. It may be negative.
    Seconds carried{};
    double busy_share = 0;
  };

  [[nodiscard]] Thread thread_of(int cpu, double resting_ticks) const {
    const std::filesystem::path folder = folder_ / fmt::format("cpu{}", cpu);
    Thread thread{.core = attribute_text(folder / "topology/thread_siblings_list"),
                  .resting_ticks = resting_ticks};
    if (KernelFile clock_khz(folder / "cpufreq/scaling_cur_freq"); !clock_khz.text().empty()) {
      thread.clock_khz = std::move(clock_khz);
    }
    return thread;
  }

  void count_busy_time(Seconds elapsed) {
    const std::map<int, double> online = resting_ticks_in(stat_.text());
    const std::size_t gone =
        std::erase_if(threads_, [&](const auto& known) { return !online.contains(known.first); });
    const bool has_changed = gone > 0 || online.size() != threads_.size();
    for (const auto& [cpu, resting_ticks] : online) {
      const auto known = threads_.find(cpu);
      if (known == threads_.end()) {
        threads_.emplace(cpu, thread_of(cpu, resting_ticks));
        continue;
      }
      Thread& thread = known->second;
      // Clamping alone would turn the rounding of an idle machine's many CPUs into work.
      const Seconds busy = elapsed + thread.carried -
                           tick_ * (resting_ticks - std::exchange(thread.resting_ticks, resting_ticks));
      thread.busy_share = std::clamp(busy / elapsed, 0.0, 1.0);
      thread.carried = std::clamp(busy - thread.busy_share * elapsed, -2 * tick_, 2 * tick_);
      if (has_changed) {
        thread.core = thread_of(cpu, resting_ticks).core;
      }
    }
  }

  /// Weights each thread's present clock by its busy time. An idle machine has the clock of its first thread.
  std::optional<double> clock_hz() {
    constexpr double least_weight = 1e-9;
    double weighted_khz = 0;
    double weights = 0;
    for (auto& [cpu, thread] : threads_) {
      const double weight = thread.busy_share + (weights == 0 ? least_weight : 0);
      if (const auto khz = weight > 0 && thread.clock_khz ? thread.clock_khz->number() : std::nullopt) {
        weighted_khz += weight * *khz;
        weights += weight;
      }
    }
    return weights > 0 ? std::optional(1e3 * weighted_khz / weights) : std::nullopt;
  }

  KernelFile stat_;
  std::filesystem::path folder_;
  Seconds tick_{1.0 / static_cast<double>(sysconf(_SC_CLK_TCK))};
  std::map<int, Thread> threads_;
};

}  // namespace

std::unique_ptr<CounterFamily> cpu_time_counters(const std::filesystem::path& stat,
                                                 const std::filesystem::path& sysfs) {
  return std::make_unique<CpuTimeCounters>(stat, sysfs);
}

}  // namespace wattbench
