#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// A consumer is a process or a cgroup, to which a part of the machine's power can be attributed.
namespace wattbench {

/// The means of what a consumer used over an interval.
struct Usage {
  double busy_threads = 0;
  double read_bytes_per_s = 0;
  double written_bytes_per_s = 0;
  /// The consumer's share of each GPU's work, by the card's name in the counters, such as "0".
  std::map<std::string, double> gpu_shares;
};

struct Consumer {
  /// This is zero for a cgroup.
  int pid = 0;
  /// Any user may choose this name, and the group's, so they can hold any bytes.
  std::string name;
  /// The consumer's unit, container or job. It is empty if the consumer is in none.
  std::string group;
  Usage usage;
};

enum class Grouping : std::uint8_t { process, unit, container, job };

constexpr auto names_of(Grouping /*tag*/) { return std::array{"process", "unit", "container", "job"}; }

/// Throws InputError for any other word than a grouping's name.
Grouping parse_grouping(std::string_view text);

/// Returns the systemd unit, container or Slurm job that a cgroup belongs to, or an empty string if it
/// belongs to none. `path` starts at the root of a hierarchy of version 1 or 2, as in /proc/PID/cgroup.
std::string group_of_cgroup(std::string_view path, Grouping grouping);

}  // namespace wattbench
