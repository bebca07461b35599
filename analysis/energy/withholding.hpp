#pragma once

#include "analysis/energy/coverage.hpp"
#include "analysis/energy/task_runs.hpp"

namespace wattbench {

/// Takes out of the runs and the results what would mislead about work on named processors, with a warning.
void withhold_unsound_runs(const Coverage& coverage, std::span<const TaskName> tasks,
                           std::map<std::string, TaskRuns>& runs, Results& results);

}  // namespace wattbench
