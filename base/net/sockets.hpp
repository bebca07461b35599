#pragma once

#include <sys/socket.h>

#include <filesystem>
#include <optional>

#include "base/net/endpoint.hpp"
#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// WATTBENCH_SOCKET, or /run/wattbench/wattbench.sock.
std::filesystem::path service_socket_path();

/// Not open if that fails, with the reason in errno.
FileDescriptor connect_to(const std::filesystem::path& path);

/// Returns the process and the user at the other end of a Unix socket.
std::optional<ucred> peer_of(int socket);

/// For its owner, and for the group wattbench where that can be arranged. Replaces a dead service's socket.
FileDescriptor listen_on(const std::filesystem::path& path);

FileDescriptor listen_on(const Endpoint& endpoint);

}  // namespace wattbench
