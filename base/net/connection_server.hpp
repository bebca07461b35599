#pragma once

#include <functional>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

struct ConnectionRules {
  /// Serves one connection, on a thread of its own. The socket is in blocking mode, and is closed afterwards.
  /// The stop is requested when the client hangs up or the server ends.
  std::function<void(int socket, const std::stop_token& stop)> serve;
  std::size_t most_connections = 0;
  /// This is sent to a client for which there is no room, before its connection is closed.
  std::string busy_reply;
};

/// Accepts connections until the returned thread is destroyed. That thread never wakes without a client.
std::jthread serve_connections(FileDescriptor listener, ConnectionRules rules);

}  // namespace wattbench
