#include "firmware-bridge/decoders/mqtt/json_payload.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

Json parse_payload(std::string_view payload) {
  std::string text(payload);
  for (const char* word : {"NaN", "-Infinity", "Infinity"}) {
    boost::replace_all(text, word, "null");
  }
  const auto check_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > limits::nesting_levels) {
      throw PastLimit("a payload nested deeper than the limit of 32 levels");
    }
    return true;
  };
  return Json::parse(text, check_depth, false);
}

std::optional<double> number_at(const Json& json, const Json::json_pointer& pointer) {
  if (!json.contains(pointer)) {
    return std::nullopt;
  }
  const Json& value = json.at(pointer);
  if (value.is_string()) {
    return to_number(trim(value.get_ref<const std::string&>()));
  }
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::string checked_pointer(const Setting& option) {
  try {
    if (Json::json_pointer(option.text()).empty()) {
      option.refuse("name a field, as in /ENERGY/Power");
    }
  } catch (const Json::exception&) {
    option.refuse("a JSON pointer has a slash before each name, as in /ENERGY/Power");
  }
  return option.text();
}

std::string key_of_pointer(const std::string& pointer) { return join(split(pointer.substr(1), '/'), "."); }

JsonLeaves leaves_of(const Json& json) {
  // Each pointer repeats its parent's, so a huge name above many values would fill the memory.
  constexpr std::size_t longest_parent = 128;
  JsonLeaves nodes{{"", &json}};
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const auto [pointer, node] = nodes[index];
    if (node->is_structured() && pointer.size() <= longest_parent) {
      for (const auto& child : node->items()) {
        nodes.emplace_back(pointer + (Json::json_pointer() / child.key()).to_string(), &child.value());
      }
    }
  }
  std::erase_if(nodes, [](const auto& node) { return node.first.empty() || node.second->is_structured(); });
  return nodes;
}

}  // namespace wattbench
