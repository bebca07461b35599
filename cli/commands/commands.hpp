#pragma once

#include "cli/options/command.hpp"

namespace wattbench {

Command audit_command();
Command bridge_command();
Command calibrate_command();
Command collect_command();
Command demo_command();
Command doctor_command();
Command export_command();
Command import_command();
Command list_command();
Command mark_command();
Command measure_command();
Command merge_command();
Command model_command();
Command peer_command();
Command predict_command();
Command record_command();
Command report_command();
Command results_command();
Command resume_command();
Command run_command();
Command simulate_command();
Command status_command();
Command stop_command();
Command top_command();
Command watch_command();

/// Stands in for the OpenCL tools in a build without them. Each command only says why it cannot run.
inline std::vector<Command> missing_opencl_commands() {
  std::vector<Command> commands;
  for (const std::string name : {"npb", "sweep", "coexec", "map"}) {
    commands.push_back(
        {name,
         "Not in this build, which has no OpenCL",
         "",
         {{"WORD", "", "", &CommonOptions::given, true}},
         [name](const Typed& /*typed*/) -> int {
           throw InputError(
               "`{}` needs OpenCL, and this wattbench was built without it; build it with scripts/build",
               name);
         }});
  }
  return commands;
}

/// Returns every command in the order of the help, with the optional tools' commands after `measure`.
inline std::vector<Command> all_commands(const std::vector<Command>& tools) {
  std::vector<Command> commands{demo_command(), doctor_command(), calibrate_command(), run_command(),
                                measure_command()};
  commands.insert(commands.end(), tools.begin(), tools.end());
  commands.insert(
      commands.end(),
      {results_command(), report_command(), audit_command(),  predict_command(), model_command(),
       list_command(),    status_command(), stop_command(),   resume_command(),  collect_command(),
       import_command(),  export_command(), merge_command(),  top_command(),     watch_command(),
       record_command(),  mark_command(),   bridge_command(), peer_command(),    simulate_command()});
  return commands;
}

}  // namespace wattbench
