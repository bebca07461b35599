#pragma once

#include <filesystem>

#include "engine/design/plan.hpp"

namespace wattbench {

/// `--detach` without the service: checks the plan and opens its sources, stores the campaign as queued, and
/// runs it in a process that outlives the login. Call it before any thread has started, with no database
/// open. Both processes return from it, each with its exit status.
int run_in_background(const Plan& plan, const Campaign& campaign, const std::filesystem::path& file,
                      bool as_json);

}  // namespace wattbench
