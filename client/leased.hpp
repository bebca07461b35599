#pragma once

#include "client/http_client.hpp"
#include "engine/session/campaign_run.hpp"
#include "engine/session/task_campaign.hpp"

namespace wattbench {

/// Runs the tasks in this process, under a lease of the service's meter. Returns their ended campaign.
Campaign run_leased(const ServiceClient& service, const TaskPlan& plan, const EventHandler& on_event,
                    const std::stop_token& stop);

/// Does the same for a campaign of loads. The service calibrates its meter first, if that is needed.
Campaign run_leased(const ServiceClient& service, const Plan& plan, const EventHandler& on_event,
                    const std::stop_token& stop);

/// Runs the rest of such a campaign, with the commands of its stored plan.
Campaign resume_leased(const ServiceClient& service, const RunSoFar& so_far, std::optional<int> more_blocks,
                       const EventHandler& on_event, const std::stop_token& stop);

}  // namespace wattbench
