#pragma once

#include "client/fleet/fleet.hpp"

namespace wattbench {

/// How each host stands, after the results of each run that was collected into `database`, which may be null.
void print_study(const Fleet& fleet, Database* database, const std::vector<std::string>& warnings,
                 bool as_json);

}  // namespace wattbench
