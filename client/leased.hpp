#pragma once

#include "client/http_client.hpp"
#include "engine/session/task_campaign.hpp"

namespace wattbench {

bool has_meter(const ServiceClient& service);

/// Runs the tasks here, as the user, under a lease of the service's meter. Returns the campaign's number.
std::int64_t run_leased(const ServiceClient& service, const TaskPlan& plan, const std::stop_token& stop);

}  // namespace wattbench
