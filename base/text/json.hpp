#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

// Slow to compile: include it from source files only.
namespace wattbench {

using Json = nlohmann::ordered_json;

/// Names come from meters and users, so bytes that are not UTF-8 must not stop the output.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json(nullptr);
}

}  // namespace wattbench
