#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/text/time.hpp"

// wattbench runs a user's command through the program wattbench-keeper. They exchange these lines:
//
//   wattbench: a KeeperOrder    keeper: "ready" or "unready"
//   wattbench: "start"          keeper: "started"
//   wattbench: end of input     keeper: a KeeperReport
//
// The input also ends if wattbench dies. If the command fails, the keeper says why on its standard error, and
// exits with status 1.
namespace wattbench {

/// What a command's work is counted by.
enum class WorkCount : std::uint8_t { finished_runs, progress, cpu_time, nothing };

constexpr auto names_of(WorkCount /*tag*/) {
  return std::array{"finished_runs", "progress", "cpu_time", "nothing"};
}

struct KeeperOrder {
  std::string command;
  std::filesystem::path folder;
  /// The length of the phase.
  Nanoseconds duration{};
  /// The share of the time for which the command may run.
  double share = 1;
  std::uint32_t seed = 0;
  /// If this is above zero, the command is launched at once, and has this long to say that it is ready.
  /// Otherwise it is launched at the start.
  Nanoseconds ready_timeout{};
  /// This is empty in a trial, which looks for every sign of work.
  std::optional<WorkCount> counted_by;
};

struct KeeperReport {
  Seconds elapsed{};
  /// The CPU time of the command and all its descendants.
  Seconds cpu_time{};
  Seconds keeper_cpu_time{};
  int finished_runs = 0;
  /// The mean work of a finished run.
  double run_work = 0;
  /// The work done in a second. It is empty if no run finished and none reported progress.
  std::optional<double> rate;
  std::string work_unit;
  /// The time that the command took to get ready, before the start.
  Seconds start_up{};
  /// The command said that it was ready after the start, so its start-up was in the phase.
  bool was_ready_late = false;
};

std::string line_for(const KeeperOrder& order);
KeeperOrder keeper_order_in(const std::string& line);

std::string line_for(const KeeperReport& report);
KeeperReport keeper_report_in(const std::string& line);

}  // namespace wattbench
