#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/net/endpoint.hpp"
#include "base/os/file_descriptor.hpp"

// This machine's place on the network. Addresses are in numbers, as text.
namespace wattbench {

/// Empty if the name is not known.
std::vector<std::string> addresses_of(const std::string& host);

/// Without those on loopback, which every machine has.
std::vector<std::string> own_addresses();

bool is_this_machine(const std::string& host);

/// Throws Failure with the bare reason.
FileDescriptor connect_over_tcp(const Endpoint& endpoint);

/// Makes the socket fail within half a minute if the far machine loses power.
void watch_for_loss(int socket);

/// This end's address.
std::string address_of(int socket);

/// Of the interface with that address. Wireless and most virtual ones state none.
std::optional<double> link_bits_per_s(const std::string& address);

/// A TCP port on 127.0.0.1 that is free now.
std::uint16_t free_loopback_port();

}  // namespace wattbench
