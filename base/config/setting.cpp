#include "base/config/setting.hpp"

#include <fstream>

#include "base/text/limits.hpp"
#include "base/text/text.hpp"

namespace wattbench {

void Setting::refuse(std::string_view why) const { throw InputError("{}: {}", origin, why); }

const std::string& Setting::text() const {
  if (shape != Shape::scalar) {
    refuse("a single value is needed here");
  }
  if (scalar.find('\0') != std::string::npos) {
    refuse("a value cannot hold a NUL character");
  }
  return scalar;
}

bool Setting::flag() const {
  if (!equal_ignoring_case(text(), "true") && !equal_ignoring_case(text(), "false")) {
    refuse("write true or false");
  }
  return equal_ignoring_case(text(), "true");
}

std::vector<Setting> Setting::elements() const {
  return shape == Shape::list ? children : std::vector{*this};
}

const std::vector<Setting>& Setting::entries() const {
  if (shape != Shape::table) {
    refuse("a table of names and values is needed here");
  }
  return children;
}

void read_entries(const Setting& table, const SettingReaders& readers) {
  for (const Setting& entry : table.entries()) {
    const auto reader = readers.find(entry.key);
    if (reader == readers.end()) {
      std::vector<std::string> known;
      for (const auto& [key, unused] : readers) {
        known.push_back(key);
      }
      entry.refuse("unknown key; the keys here are " + join(known));
    }
    reader->second(entry);
  }
}

std::string read_document(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(limits::document_bytes + 1, '\0');
  if (!stream.is_open() || stream.read(text.data(), std::ssize(text)).bad()) {
    throw InputError("cannot read {}: {}", file.string(), errno_text());
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  if (text.size() > limits::document_bytes) {
    throw InputError("{} is larger than the limit of 1 MiB", file.string());
  }
  return text;
}

}  // namespace wattbench
