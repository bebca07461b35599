#pragma once

#include <optional>
#include <string>

#include "base/net/endpoint.hpp"
#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "workloads/loads/driver.hpp"

namespace wattbench {

/// What is known of the way to a peer.
struct PeerPath {
  /// Of the iperf3 server.
  Endpoint server;
  std::optional<double> own_link_bits_per_s;
  std::optional<double> peer_link_bits_per_s;
};

/// Sole use of a peer, until it is ended or destroyed.
class PeerTurn {
 public:
  /// Waits for the hosts that asked first. Throws Stopped, or Failure if the peer is lost or refuses.
  PeerTurn(Endpoint peer, const Drive& drive);

  /// A plain iperf3 server gives no turns, and says nothing of itself.
  [[nodiscard]] bool is_plain() const { return !socket_.is_open(); }
  [[nodiscard]] const PeerPath& path() const { return path_; }

  /// The CPU time that the peer's server took, if it says.
  std::optional<Seconds> end();

 private:
  /// A line, or a plain server's one byte. Nothing if the time ran out.
  std::optional<std::string> hear(Nanoseconds patience, const std::stop_token& stop);
  void await_turn(std::string answer, const Drive& drive);

  Endpoint peer_;
  PeerPath path_;
  FileDescriptor socket_;
  std::string heard_;
};

/// What to do about a peer that cannot be used.
Failure unusable_peer(const Endpoint& peer, std::string_view reason);

}  // namespace wattbench
