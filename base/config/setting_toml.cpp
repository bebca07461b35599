#include <toml++/toml.h>

#include <algorithm>

#include "base/config/setting.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

[[noreturn]] void refuse_depth(std::string_view place) {
  throw InputError("{}: nested deeper than the limit of {} levels", place, limits::nesting_levels);
}

/// Returns the offset of the last quotation mark of the string that opens at `start`.
std::size_t skip_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string triple(3, mark);
  const std::string_view closer = text.substr(start, text.substr(start).starts_with(triple) ? 3 : 1);
  std::size_t at = start + closer.size();
  while (at < text.size() && !text.substr(at).starts_with(closer)) {
    at += mark == '"' && text[at] == '\\' ? 2 : 1;
  }
  return closer.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
}

/// Refuses deep nesting before parsing, because a long dotted key makes toml++ overflow the stack.
void check_depth(std::string_view text, const std::string& file) {
  int dots = 0;
  int brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = skip_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (text[at] == '\n' || text[at] == ',') {
      dots = 0;
    } else {
      dots += text[at] == '.' ? 1 : 0;
      brackets += text[at] == '[' || text[at] == '{' ? 1 : 0;
      brackets -= text[at] == ']' || text[at] == '}' ? 1 : 0;
    }
    if (std::max(dots, brackets) > limits::nesting_levels) {
      refuse_depth(fmt::format("{} line {}", file, std::ranges::count(text.substr(0, at), '\n') + 1));
    }
  }
}

std::string scalar_text(const toml::node& node, const Setting& setting) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* integer = node.as_integer()) {
    return fmt::format("{}", integer->get());
  }
  if (const auto* real = node.as_floating_point()) {
    return fmt::format("{}", real->get());
  }
  if (const auto* flag = node.as_boolean()) {
    return fmt::format("{}", flag->get());
  }
  setting.refuse("put a date or time in quotes");
}

Setting convert(const toml::node& node, std::string_view key, const std::string& file, int depth) {
  Setting setting{.key = std::string(key),
                  .origin = fmt::format("{} line {}: {}", file, node.source().begin.line, key)};
  if (const auto* table = node.as_table()) {
    for (const auto& [child_key, child] : *table) {
      setting.children.push_back(convert(child, child_key.str(), file, depth + 1));
    }
  } else if (const auto* array = node.as_array()) {
    setting.shape = Setting::Shape::list;
    for (const toml::node& child : *array) {
      setting.children.push_back(convert(child, key, file, depth + 1));
    }
  } else {
    setting.shape = Setting::Shape::scalar;
    setting.scalar = scalar_text(node, setting);
  }
  if (depth > limits::nesting_levels && setting.shape != Setting::Shape::scalar) {
    refuse_depth(setting.origin);
  }
  return setting;
}

}  // namespace

Setting read_toml(const std::filesystem::path& file) {
  const std::string name = file.string();
  const std::string text = read_document(file);
  check_depth(text, name);
  try {
    Setting root = convert(toml::parse(text), "", name, 1);
    root.origin = name;
    return root;
  } catch (const toml::parse_error& error) {
    throw InputError("{} line {}: {}. TOML is UTF-8, with text and units in straight quotes: phase = \"10s\"",
                     name, error.source().begin.line, error.description());
  }
}

}  // namespace wattbench
