#include "cli/options/command.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// The values of a repeated option become a list.
void append_value(Setting& earlier, const Setting& value) {
  earlier.children = earlier.elements();
  earlier.children.push_back(value);
  earlier.shape = Setting::Shape::list;
}

}  // namespace

Field Field::setting(const std::string& key) {
  Field field;
  field.store_ = [key](CommonOptions& options, Setting value) {
    value.key = key;
    std::vector<Setting>& entries = options.settings.children;
    if (const auto earlier = std::ranges::find(entries, key, &Setting::key); earlier != entries.end()) {
      append_value(*earlier, value);
    } else {
      entries.push_back(std::move(value));
    }
  };
  return field;
}

void Field::assign(std::optional<Setting>& setting, const Setting& value) {
  if (setting) {
    append_value(*setting, value);
  } else {
    setting = value;
  }
}

void store_typed(const Typed& typed, CommonOptions& options) {
  for (const auto& [option, text] : typed) {
    const std::string origin = option.is_positional() ? option.name : "--" + option.name;
    option.field.store(options, {Setting::Shape::scalar, option.name, origin, text});
    if (!option.is_positional()) {
      options.given.push_back(option.name);
    }
  }
}

}  // namespace wattbench
