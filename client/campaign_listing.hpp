#pragma once

#include "base/text/json.hpp"
#include "cli/options/command.hpp"

namespace wattbench {

/// Returns the `database` and its `campaigns`, oldest first, from the service or from the command's own file.
Json read_listing(const CommonOptions& options);

}  // namespace wattbench
