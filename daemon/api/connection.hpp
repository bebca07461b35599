#pragma once

#include "base/text/error.hpp"
#include "daemon/api/messages/exchange.hpp"

namespace wattbench {

/// Reads one request within the limits, and has the handler answer it. Every error becomes {"error": "..."}.
void serve_connection(int socket, const HttpHandler& handler, const Notice& notice,
                      const std::stop_token& stop);

/// Answers without reading or waiting.
void turn_away(int socket);

}  // namespace wattbench
