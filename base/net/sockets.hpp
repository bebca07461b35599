#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  bool operator==(const Endpoint&) const = default;
};

/// Parses HOST, HOST:PORT or [IPV6]:PORT.
Endpoint parse_endpoint(std::string_view text, std::uint16_t default_port);

/// Returns the value of WATTBENCH_SOCKET, or by default /run/wattbench/wattbench.sock.
std::filesystem::path service_socket_path();

/// Connects to a Unix socket. On failure the descriptor is not open, and errno holds the reason.
FileDescriptor connect_to(const std::filesystem::path& path);

/// Returns the process and the user at the other end of a Unix socket.
std::optional<ucred> peer_of(int socket);

/// Listens on a Unix socket that only its owner and the group wattbench may use. It replaces a stale socket.
FileDescriptor listen_on(const std::filesystem::path& path);

FileDescriptor listen_on(const Endpoint& endpoint);

}  // namespace wattbench
