#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

// The JSON library is slow to compile, so include this header only from source files.
namespace wattbench {

using Json = nlohmann::ordered_json;

/// Serialises JSON. Invalid UTF-8 is replaced, because names come from meters and users.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json(nullptr);
}

}  // namespace wattbench
