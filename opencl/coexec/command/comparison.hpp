#pragma once

#include "opencl/coexec/command/launcher.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench::coexec {

/// Returns one task for all the devices together, and one for each device alone.
std::vector<Task> comparison_tasks(Launcher& launcher, const Settings& together, const Task& program);

}  // namespace wattbench::coexec
