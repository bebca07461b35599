#pragma once

#include "daemon/api/exchange.hpp"
#include "daemon/api/messages/status.hpp"

namespace wattbench {

/// Answers GET /metrics, and nothing else: this listener can control nothing.
void serve_metrics(Exchange& exchange, const Status& status);

}  // namespace wattbench
