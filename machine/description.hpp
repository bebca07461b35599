#pragma once

#include <map>
#include <string>

namespace wattbench {

/// JSON that describes this machine and the tools that load it, to be stored with a campaign.
std::string describe_machine(const std::map<std::string, std::string>& tool_versions, bool with_gpus);

}  // namespace wattbench
