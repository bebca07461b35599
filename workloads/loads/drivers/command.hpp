#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/loads/driver.hpp"

// A user's own command as a load. Its name has the form NAME[@LEVEL].
namespace wattbench {

/// Returns nothing if the name is not that of one of these commands. Throws InputError for a bad level.
std::optional<LoadSpec> parse_command_load(const std::string& name, const std::vector<UserCommand>& commands);

/// Throws InputError unless the site has the load's command.
std::unique_ptr<LoadDriver> make_command(const LoadSpec& load, const Site& site);

}  // namespace wattbench
