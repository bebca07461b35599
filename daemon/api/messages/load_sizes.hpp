#pragma once

#include <map>
#include <string>

#include "base/text/json.hpp"
#include "domain/campaign/phase.hpp"

// The levels of a leased run's loads, by the loads' names.
namespace wattbench {

Json load_sizes_json(const std::map<std::string, LoadSize>& sizes);
/// Reads the service's reply, and so does not check the values.
std::map<std::string, LoadSize> load_sizes_from(const Json& json);

}  // namespace wattbench
