#pragma once

#include <vector>

#include "domain/activity/power_model.hpp"
#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Pairs the watts of each phase that has a result with the activity recorded during it. A kind of load at
/// all its levels is one group, and so is each mix of kinds and each task.
std::vector<TrainingRow> training_rows(Database& database, const Results& results);

}  // namespace wattbench
