#pragma once

#include "engine/session/task_campaign.hpp"

namespace wattbench {

/// Runs the tasks in the order given, without `idle`, quiet or repeats, and stores each run as it ends.
Results time_tasks(const TaskPlan& plan, Database& database, const std::function<void(const Progress&)>& show,
                   const Notice& notice, const std::stop_token& stop);

}  // namespace wattbench
