#include <nlohmann/json.hpp>

#include "base/config/setting.hpp"
#include "base/text/limits.hpp"

namespace wattbench {
namespace {

// The type that keeps keys in order takes quadratic time to parse an object, so this one sorts them.
using Document = nlohmann::json;

Setting convert(const Document& json, const std::string& key, std::string_view document) {
  Setting setting{.key = key,
                  .origin = key.empty() ? std::string(document) : fmt::format("{}: {:.80}", document, key)};
  if (json.is_object()) {
    for (const auto& [child_key, child] : json.items()) {
      if (!child.is_null()) {
        setting.children.push_back(convert(child, child_key, document));
      }
    }
  } else if (json.is_array()) {
    setting.shape = Setting::Shape::list;
    for (const Document& child : json) {
      setting.children.push_back(convert(child, key.substr(0, 80), document));
    }
  } else {
    setting.shape = Setting::Shape::scalar;
    setting.scalar = json.is_string() ? json.get<std::string>() : json.dump();
  }
  return setting;
}

/// Refuses deep nesting by counting the brackets outside strings. The parser's callback could do that, but it
/// takes quadratic time.
void check_depth(std::string_view text, std::string_view origin) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > limits::nesting_levels) {
      throw InputError("{}: nested deeper than the limit of {} levels", origin, limits::nesting_levels);
    }
  }
}

}  // namespace

Setting parse_json_settings(std::string_view text, std::string_view origin) {
  check_depth(text, origin);
  try {
    return convert(Document::parse(text), "", origin);
  } catch (const Document::exception& error) {
    throw InputError("{} is not valid JSON: {:.200}", origin, error.what());
  }
}

}  // namespace wattbench
