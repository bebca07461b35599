#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "domain/campaign/condition.hpp"
#include "domain/results/work_results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Stores one row for each load of the condition. A condition that already has its rows keeps them.
void save_condition(Database& database, std::int64_t campaign, const Condition& condition);

/// The loads of each of the campaign's conditions that has rows, by the condition's name.
std::map<std::string, LoadSpecs> load_conditions(Database& database, std::int64_t campaign);

/// A task is a condition that runs to its end. This adds one after those that the campaign has.
void add_task(Database& database, std::int64_t campaign, const TaskName& task);

std::vector<TaskName> load_tasks(Database& database, std::int64_t campaign);

}  // namespace wattbench
