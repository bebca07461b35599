#pragma once

#include <stop_token>

#include "base/net/sockets.hpp"
#include "base/text/error.hpp"

namespace wattbench {

/// Gives each host that asks an iperf3 server on the next port up, one host at a time and in the order in
/// which they asked, until a stop is requested.
void serve_as_peer(const Endpoint& address, const Notice& notice, const std::stop_token& stop);

}  // namespace wattbench
