#pragma once

#include <string_view>

#include "base/text/json.hpp"

namespace wattbench {

/// JSON as meters write it, with Python's bare NaN and Infinity read as null. Discarded if it is damaged.
/// Throws PastLimit past the limit on nesting.
Json parse_payload(std::string_view payload);

/// A number, or a text that is one.
std::optional<double> number_at(const Json& json, const Json::json_pointer& pointer);

}  // namespace wattbench
