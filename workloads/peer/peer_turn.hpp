#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/net/sockets.hpp"
#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "domain/campaign/phase.hpp"
#include "workloads/loads/driver.hpp"

namespace wattbench {

// How a host takes its turn at a `wattbench peer`, over one TCP connection. The host sends a request: the
// greeting, then the seconds that it needs, padded with spaces. The peer answers in lines of JSON:
//
//   {"waiting": true}                          if others are ahead, and then
//   {"port": 5202, "link_bits_per_s": 1e9}     once an iperf3 server listens there for this host alone, or
//   {"refused": "why"}
//   {"cpu_s": 0.4}                             that server's use of the CPU, once the host has shut its side
namespace peer_protocol {

constexpr std::string_view greeting = "wattbench-turn-1 ";

/// The size of iperf3's own greeting. A plain iperf3 server thus answers at once, with one byte that is no
/// brace, and so the two are told apart without waiting.
constexpr std::size_t request_bytes = 37;

}  // namespace peer_protocol

/// What is known about the network path to a peer.
struct PeerPath {
  /// The address of the iperf3 server.
  Endpoint server;
  std::optional<double> own_link_bits_per_s;
  std::optional<double> peer_link_bits_per_s;
};

/// Holds exclusive use of a peer, until it is ended or destroyed.
class PeerTurn {
 public:
  /// Waits for the hosts that asked first. Throws Stopped, or Failure if the peer is lost or refuses.
  PeerTurn(Endpoint peer, const Drive& drive);

  /// A plain iperf3 server gives no turns, and says nothing of itself.
  [[nodiscard]] bool is_plain() const { return !socket_.is_open(); }
  [[nodiscard]] const PeerPath& path() const { return path_; }

  /// Ends the turn. Returns the CPU time of the peer's server, if the peer reports it.
  std::optional<Seconds> end();

 private:
  /// Reads one line, or the single byte that a plain server sends. Returns nothing on a timeout.
  std::optional<std::string> hear(Nanoseconds timeout, const std::stop_token& stop);
  void await_turn(std::string answer, const Drive& drive);

  Endpoint peer_;
  PeerPath path_;
  FileDescriptor socket_;
  std::string heard_;
};

/// The error for a peer that cannot be used, with advice.
Failure unusable_peer(const Endpoint& peer, std::string_view reason);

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
