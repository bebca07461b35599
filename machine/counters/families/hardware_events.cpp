#include "machine/counters/families/hardware_events.hpp"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <utility>

#include "base/os/sysfs.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {
namespace {

constexpr const char* hardware_events_cost =
    "A power model cannot tell arithmetic from waiting on memory, so the CPU and the memory may share a row.";

/// Sets errno if the result is closed.
FileDescriptor open_perf_event(const PerfEvent& event, int cpu, int leader) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  // An event that joins a running group may never be counted, so the leader waits until the group is whole.
  if (leader < 0) {
    attributes.disabled = 1;
  }
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  constexpr pid_t every_process = -1;
  FileDescriptor opened(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, every_process, cpu, leader, PERF_FLAG_FD_CLOEXEC)));
  if (opened.is_open()) {
    opened = hold_descriptor(std::move(opened));
    errno = EMFILE;
  }
  return opened;
}

/// The kernel names the processor's own counting unit "cpu", or lists the CPUs of each kind of core in
/// "cpus".
bool has_counting_unit() {
  const std::vector<std::filesystem::path> units = entries_of(sysfs_root() / "bus/event_source/devices");
  return std::ranges::any_of(units, [](const std::filesystem::path& unit) {
    return unit.filename() == "cpu" || !attribute_text(unit / "cpus").empty();
  });
}

MissingCounters missing_hardware_events(int error) {
  MissingCounters missing{"hardware counters", "perf_event_open failed: " + errno_text(error),
                          hardware_events_cost};
  if (error == EMFILE) {
    missing.reason = "the limit on open files is too low for this many CPUs";
    missing.remedy = "raise it, as with `ulimit -n 8192`";
  } else if (error == ENOENT || !has_counting_unit()) {
    missing.reason = "the kernel offers none here, as in most virtual machines";
  } else if (error == EACCES || error == EPERM) {
    missing.reason = "this user may not count the events of the whole machine";
    missing.remedy =
        "run `sudo sysctl kernel.perf_event_paranoid=0`, which lets every user profile the machine, or see "
        "docs/counters.md to allow only the service";
  }
  return missing;
}

class PerfEventCounters final : public CounterFamily {
 public:
  explicit PerfEventCounters(std::vector<PerfEvent> events) : events_(std::move(events)) {
    leave_out_unknown_events();
    for (int cpu = 0; cpu < std::ssize(groups_); ++cpu) {
      // An offline CPU gives ENODEV.
      if (const int error = open_group(cpu); error != 0 && (error != ENODEV || cpu == 0)) {
        note_missing(missing_hardware_events(error));
        groups_.clear();
      }
    }
  }

  void read(Seconds elapsed, CounterValues& values) override {
    std::vector<double> sums(events_.size());
    bool is_whole = !groups_.empty();
    for (int cpu = 0; cpu < std::ssize(groups_); ++cpu) {
      Group& group = groups_[static_cast<std::size_t>(cpu)];
      const PerfTotals before = std::exchange(group.totals, totals_of(group));
      if (group.totals.enabled_ns <= before.enabled_ns) {
        // A group stops for good when its CPU goes offline, so it is opened again until the CPU is back.
        is_whole &= open_group(cpu) == ENODEV;
      } else if (const auto counts = events_between(before, group.totals)) {
        std::ranges::transform(sums, *counts, sums.begin(), std::plus{});
      } else {
        is_whole = false;
      }
    }
    for (std::size_t index = 0; is_whole && index < sums.size(); ++index) {
      values[events_[index].counter] = sums[index] / elapsed.count();
    }
  }

 private:
  struct Group {
    /// The first is the group's leader.
    std::vector<FileDescriptor> events;
    PerfTotals totals;
  };

  void leave_out_unknown_events() {
    if (!open_perf_event(events_.front(), 0, -1).is_open()) {
      return;
    }
    for (const PerfEvent& event : std::exchange(events_, {})) {
      if (events_.empty() || open_perf_event(event, 0, -1).is_open()) {
        events_.push_back(event);
      } else {
        note_missing({event.counter, "this processor does not count it", hardware_events_cost});
      }
    }
  }

  /// Returns the error's code, or zero.
  int open_group(int cpu) {
    Group& group = groups_[static_cast<std::size_t>(cpu)] = {};
    Group opened;
    for (const PerfEvent& event : events_) {
      opened.events.push_back(
          open_perf_event(event, cpu, opened.events.empty() ? -1 : opened.events[0].get()));
      if (!opened.events.back().is_open()) {
        return errno;
      }
    }
    if (ioctl(opened.events[0].get(), PERF_EVENT_IOC_ENABLE, 0) != 0) {
      return errno;
    }
    opened.totals = totals_of(opened);
    group = std::move(opened);
    return 0;
  }

  /// The totals are zero if the group cannot be read.
  static PerfTotals totals_of(const Group& group) {
    // The number of events and the two times come before the counts.
    constexpr std::size_t header_words = 3;
    std::vector<std::uint64_t> words(header_words + group.events.size());
    const std::size_t bytes = words.size() * sizeof(std::uint64_t);
    if (group.events.empty() ||
        ::read(group.events[0].get(), words.data(), bytes) != static_cast<ssize_t>(bytes)) {
      return {};
    }
    PerfTotals totals{static_cast<double>(words[1]), static_cast<double>(words[2])};
    for (std::size_t index = header_words; index < words.size(); ++index) {
      totals.counts.push_back(static_cast<double>(words[index]));
    }
    return totals;
  }

  std::vector<PerfEvent> events_;
  std::vector<Group> groups_ = std::vector<Group>(static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_CONF)));
};

}  // namespace

std::vector<PerfEvent> hardware_events() {
  return {{"cpu.cycles_per_s", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
          {"cpu.instructions_per_s", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
          {"memory.cache_misses_per_s", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES}};
}

std::unique_ptr<CounterFamily> perf_event_counters(std::vector<PerfEvent> events) {
  return std::make_unique<PerfEventCounters>(std::move(events));
}

std::optional<std::vector<double>> events_between(const PerfTotals& before, const PerfTotals& after) {
  const double running_ns = after.running_ns - before.running_ns;
  if (running_ns <= 0 || before.counts.size() != after.counts.size()) {
    return std::nullopt;
  }
  const double scale = (after.enabled_ns - before.enabled_ns) / running_ns;
  std::vector<double> events(after.counts.size());
  std::ranges::transform(after.counts, before.counts, events.begin(),
                         [scale](double now, double then) { return scale * (now - then); });
  return events;
}

}  // namespace wattbench
