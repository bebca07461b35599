#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/error.hpp"

namespace wattbench {

/// A value from a TOML file, a JSON request or the command line, with where it came from. One reader of a
/// plan thus serves all three, and its errors point at the right place.
struct Setting {
  enum class Shape : std::uint8_t { scalar, list, table };

  Shape shape = Shape::table;
  std::string key;
  /// Where the value was written, such as "plan.toml line 3: blocks" or "--blocks".
  std::string origin;
  std::string scalar;
  std::vector<Setting> children;

  /// Throws an InputError that starts with the origin.
  [[noreturn]] void refuse(std::string_view why) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  /// Returns the elements of a list. Any other value counts as a list of one.
  [[nodiscard]] std::vector<Setting> elements() const;
  [[nodiscard]] const std::vector<Setting>& entries() const;

  /// Returns `parse(text(), args...)`. If that throws InputError, the origin is added to the message.
  template <typename Parser, typename... Args>
  [[nodiscard]] auto as(Parser parse, Args... args) const {
    const std::string& value = text();
    try {
      return parse(value, args...);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }
};

using SettingReaders = std::map<std::string, std::function<void(const Setting&)>>;

/// Hands each entry to the reader for its key, and refuses an unknown key with a list of the known ones.
void read_entries(const Setting& table, const SettingReaders& readers);

/// Reads a whole file. Throws InputError if that fails, or if the file is past the limit for a document.
std::string read_document(const std::filesystem::path& file);

Setting read_toml(const std::filesystem::path& file);
Setting parse_json_settings(std::string_view text, std::string_view origin);

}  // namespace wattbench
