#pragma once

#include <optional>
#include <string>

#include "domain/campaign/phase.hpp"
#include "workloads/peer/peer_turn.hpp"

namespace wattbench {

/// One run of a network load against a peer.
struct PeerRun {
  PeerPath path;
  /// Nothing means flat out.
  std::optional<double> asked_bits_per_s;
  LoadReport report;
  std::optional<Seconds> peer_cpu_time;
  /// Beside other loads, a shortfall may be this machine's own.
  bool was_alone = false;
};

/// What at the far end kept the rate below what this machine could do, as in "the peer's link of 100 Mbit/s".
std::optional<std::string> limit_of_peer(const PeerRun& run);

}  // namespace wattbench
