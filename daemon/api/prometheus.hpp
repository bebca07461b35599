#pragma once

#include "daemon/api/messages/status.hpp"
#include "daemon/api/server.hpp"
#include "engine/live/energy_counters.hpp"

namespace wattbench {

/// Answers GET /metrics, and nothing else: this listener can control nothing.
void serve_metrics(Exchange& exchange, const Status& status, const std::optional<EnergyReport>& energy);

}  // namespace wattbench
