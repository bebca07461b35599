#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/config/setting.hpp"
#include "base/text/json.hpp"

namespace wattbench {

/// JSON as meters write it, with Python's bare NaN and Infinity read as null. Discarded if it is damaged.
/// Throws PastLimit past the limit on nesting.
Json parse_payload(std::string_view payload);

/// A number, or a text that is one.
std::optional<double> number_at(const Json& json, const Json::json_pointer& pointer);

/// Returns an option's text, and refuses it unless it is a JSON pointer to a field.
std::string checked_pointer(const Setting& option);

/// /ENERGY/Power is the channel ENERGY.Power.
std::string key_of_pointer(const std::string& pointer);

/// The values that are neither objects nor arrays, each with its pointer.
using JsonLeaves = std::vector<std::pair<std::string, const Json*>>;
JsonLeaves leaves_of(const Json& json);

}  // namespace wattbench
