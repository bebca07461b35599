#pragma once

#include "cli/options/command.hpp"

namespace wattbench {

Command npb_command();
Command sweep_command();
Command coexec_command();
Command map_command();

inline std::vector<Command> opencl_commands() {
  return {npb_command(), sweep_command(), coexec_command(), map_command()};
}

/// Tells the reports how to show the results of `npb` and `sweep`.
void register_opencl_views();

}  // namespace wattbench
