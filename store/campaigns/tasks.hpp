#pragma once

#include <cstdint>
#include <vector>

#include "domain/results/work_results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Adds one after those that the campaign has.
void add_task(Database& database, std::int64_t campaign, const TaskName& task);

std::vector<TaskName> load_tasks(Database& database, std::int64_t campaign);

}  // namespace wattbench
