#pragma once

#include "daemon/campaign/status.hpp"
#include "daemon/http/exchange.hpp"

namespace wattbench {

/// Answers GET /metrics, and nothing else: this listener can control nothing.
void serve_metrics(Exchange& exchange, const Status& status);

}  // namespace wattbench
