#pragma once

#include <cstdint>
#include <vector>

#include "core/work_results.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Adds one after those that the campaign has.
void add_task(Database& database, std::int64_t campaign, const TaskName& task);

std::vector<TaskName> load_tasks(Database& database, std::int64_t campaign);

}  // namespace wattbench
