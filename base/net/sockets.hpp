#pragma once

#include <filesystem>

#include "base/net/endpoint.hpp"
#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// WATTBENCH_SOCKET, or /run/wattbench/wattbench.sock.
std::filesystem::path service_socket_path();

/// Not open if that fails, with the reason in errno.
FileDescriptor connect_to(const std::filesystem::path& path);

/// For its owner, and for the group wattbench where that can be arranged. Replaces a dead service's socket.
FileDescriptor listen_on(const std::filesystem::path& path);

FileDescriptor listen_on(const Endpoint& endpoint);

}  // namespace wattbench
