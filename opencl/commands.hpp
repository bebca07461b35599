#pragma once

#include "cli/options/command.hpp"
#include "report/task_view.hpp"

namespace wattbench {

Command npb_command();
Command sweep_command();
Command coexec_command();
Command map_command();
TaskView npb_view();
TaskView sweep_view();

inline std::vector<Command> opencl_commands() {
  return {npb_command(), sweep_command(), coexec_command(), map_command()};
}

/// Tells the reports how to show the results of `npb` and `sweep`.
inline void register_opencl_views() {
  register_task_view(CampaignKind::npb, npb_view());
  register_task_view(CampaignKind::sweep, sweep_view());
}

}  // namespace wattbench
