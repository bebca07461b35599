#pragma once

#include "cli/options/command.hpp"

namespace wattbench {

Command map_features_command();
Command map_train_command();
Command map_rank_command();
Command map_evaluate_command();
Command map_list_command();
Command map_export_command();

}  // namespace wattbench
