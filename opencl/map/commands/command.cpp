#include "opencl/commands.hpp"
#include "opencl/map/commands/map_options.hpp"

namespace wattbench {

Command map_command() {
  return {.name = "map",
          .summary = "Rank this machine's processors for an OpenCL kernel, by time or by energy",
          .example = "wattbench map rank saxpy.cl --global 1Mi --by energy",
          .subcommands = {map_features_command(), map_train_command(), map_rank_command(),
                          map_evaluate_command(), map_list_command(), map_export_command()}};
}

}  // namespace wattbench
