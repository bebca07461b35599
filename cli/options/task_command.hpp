#pragma once

#include "cli/options/command.hpp"
#include "engine/session/task_campaign.hpp"

// What the commands that run tasks have in common.
namespace wattbench {

/// The command's own options, followed by --runs and those of the meter and the database.
std::vector<Option> with_task_options(std::vector<Option> options, int default_runs);

enum class WithoutMeter : std::uint8_t { refuse, time_alone };

/// Completes the plan from those options, runs it on the service's meter or on the command's own, and prints
/// the results. Returns the exit status, which is 1 if any run failed.
int run_task_command(const Arguments& arguments, TaskPlan plan, int default_runs, WithoutMeter without_meter);

}  // namespace wattbench
