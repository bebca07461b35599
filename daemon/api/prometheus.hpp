#pragma once

#include "daemon/api/messages/status.hpp"
#include "daemon/api/server.hpp"

namespace wattbench {

/// Answers GET /metrics, and nothing else: this listener can control nothing.
void serve_metrics(Exchange& exchange, const Status& status);

}  // namespace wattbench
