#pragma once

#include "opencl/coexec/command/launcher.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench::coexec {

/// The program on all those devices together, and then on each alone, against that. The launcher must outlive
/// them.
std::vector<Task> comparison_tasks(Launcher& launcher, const Settings& together, const Task& program);

}  // namespace wattbench::coexec
