#pragma once

#include <optional>
#include <string>

#include "domain/campaign/phase.hpp"
#include "workloads/peer/peer_turn.hpp"

namespace wattbench {

/// One run of a network load against a peer.
struct PeerRun {
  PeerPath path;
  /// This is empty for a load that runs without pacing.
  std::optional<double> asked_bits_per_s;
  LoadReport report;
  std::optional<Seconds> peer_cpu_time;
  /// If other loads ran too, they may be the cause of a shortfall.
  bool was_alone = false;
};

/// Names any bottleneck outside this machine, as in "the peer's link of 100 Mbit/s".
std::optional<std::string> limit_of_peer(const PeerRun& run);

}  // namespace wattbench
