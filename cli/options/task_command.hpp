#pragma once

#include "cli/options/command.hpp"
#include "engine/session/task_campaign.hpp"

// What the commands that run tasks have in common.
namespace wattbench {

struct TaskOptions : CommonOptions {
  std::optional<Nanoseconds> at_least;
  std::optional<int> warm_up_runs;
  bool shows_output = false;
};

int parse_warm_up_runs(std::string_view text);

/// The command's own options, followed by --runs and those of the meter and the database.
std::vector<Option> with_task_options(std::vector<Option> options, int default_runs);

enum class WithoutMeter : std::uint8_t { refuse, time_alone };

/// Completes the plan from those options, runs it on the service's meter or on the command's own, and prints
/// the results. Returns the exit status, which is 1 if any run failed.
int run_task_command(const TaskOptions& options, TaskPlan plan, int default_runs, WithoutMeter without_meter);

}  // namespace wattbench
