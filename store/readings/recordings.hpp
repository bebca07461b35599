#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/os/file_descriptor.hpp"
#include "domain/campaign/phase.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

struct LiveRecording {
  std::string uuid;
  std::string source;
  /// Zero if the process is hidden from this one, as in another PID namespace.
  int pid = 0;
  /// Whether its latest frame is simulated.
  bool simulated = false;
};

/// While the descriptor is open, other processes know that this one is alive, even if they cannot see it in
/// /proc. The kernel closes it when the process dies.
[[nodiscard]] FileDescriptor announce_recorder(const Database& database);

/// While the descriptor is open, other processes know that this one is running the campaign. That matters
/// while no recording is attached to it: as it calibrates, or if it has no meter.
[[nodiscard]] FileDescriptor announce_campaign(const Database& database, const std::string& uuid);

/// This host's recordings whose process is still running.
std::vector<LiveRecording> live_recordings(Database& database);

/// The process that is running a campaign, or zero if that is hidden from this one.
std::optional<int> pid_behind(Database& database, std::int64_t campaign);

/// Ends this host's recordings whose process was killed, each with a gap from its last frame.
void end_orphaned_recordings(Database& database);

/// This host's running campaigns that no process announces, and whose recordings have all ended.
std::vector<std::int64_t> orphaned_campaigns(Database& database);

/// Ends an orphaned campaign's stretches of recording, and gives its running phase this status.
void end_with_recordings(Database& database, std::int64_t campaign, PhaseStatus status);

}  // namespace wattbench
