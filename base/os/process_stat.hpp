#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/text/time.hpp"

namespace wattbench {

/// From /proc/PID/stat.
struct ProcessStat {
  std::string name;
  bool is_zombie = false;
  int parent = 0;
  /// Its own, and that of the children it has reaped.
  Seconds cpu_time{};
  /// Tells a process from a later one with the same id.
  std::int64_t start_ticks = 0;
};

std::optional<ProcessStat> stat_of(int pid);

std::map<int, ProcessStat> all_processes();

/// The time that all the cores together have not been idle. Only its differences mean anything.
Seconds machine_cpu_time();

/// What reached a drive, or what passed through read and write calls of any kind, sockets included.
enum class IoCount : std::uint8_t { storage, calls };

/// Bytes in both directions, from /proc/PID/io. Zero where that cannot be read.
double io_bytes(int pid, IoCount count);
/// The same, without the main thread's.
double worker_io_bytes(int pid, IoCount count);

}  // namespace wattbench
