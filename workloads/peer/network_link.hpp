#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/net/sockets.hpp"
#include "base/os/file_descriptor.hpp"

// This machine's network addresses and links. Every address is numeric, and held as text.
namespace wattbench {

/// Resolves a host name. The list is empty if the name is not known.
std::vector<std::string> addresses_of(const std::string& host);

/// This machine's addresses, apart from those on loopback.
std::vector<std::string> own_addresses();

bool is_this_machine(const std::string& host);

/// Throws Failure, whose message is just the reason.
FileDescriptor connect_over_tcp(const Endpoint& endpoint);

/// Makes the socket fail within half a minute if the far machine loses power.
void watch_for_loss(int socket);

/// The local address of a connected socket.
std::string address_of(int socket);

/// The speed of the interface that has this address. Wireless and most virtual interfaces state none.
std::optional<double> link_bits_per_s(const std::string& address);

/// A TCP port on 127.0.0.1 that the kernel gives to no other socket while this object lives. A server that
/// names the port and sets SO_REUSEADDR can still listen on it.
struct ReservedPort {
  std::uint16_t number = 0;
  FileDescriptor socket;
};

/// Reserves the port with this number, or any free port. Throws if the port is in use.
ReservedPort reserve_loopback_port(std::uint16_t number = 0);

}  // namespace wattbench
