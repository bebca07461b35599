#include "firmware-bridge/decoders/serial/oem_line.hpp"

#include <algorithm>

#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }
bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

bool is_key(std::string_view key) {
  return !key.empty() && is_letter(key.front()) && std::ranges::all_of(key, [](char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '_';
  });
}

/// A repeated key means that two lines ran together.
bool add_sample(std::vector<Sample>& samples, std::string_view key, std::optional<double> value) {
  if (!value || !is_key(key) || std::ranges::find(samples, key, &Sample::key) != samples.end()) {
    return false;
  }
  samples.push_back({std::string(key), *value});
  return true;
}

}  // namespace

bool is_printed_number(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const auto point = text.find('.');
  return is_digits(text.substr(0, point)) &&
         (point == std::string_view::npos || is_digits(text.substr(point + 1)));
}

std::optional<std::vector<Sample>> parse_pairs_line(std::string_view line) {
  std::vector<Sample> samples;
  samples.reserve(static_cast<std::size_t>(std::ranges::count(line, ':')));
  for (std::size_t start = 0; start <= line.size();) {
    const auto end = std::min(line.find(',', start), line.size());
    const std::string_view pair = line.substr(start, end - start);
    start = end + 1;
    const auto colon = pair.find(':');
    if (colon == std::string_view::npos) {
      return std::nullopt;
    }
    const std::string_view key = pair.substr(0, colon);
    const std::string_view text = pair.substr(colon + 1);
    if (is_printed_number(text) ? !add_sample(samples, key, to_number(text))
                                : !(is_key(key) && is_missing_value(text))) {
      return std::nullopt;
    }
  }
  return samples;
}

std::optional<std::vector<Sample>> parse_json_line(std::string_view line) {
  // Flat means one brace. Refusing more also keeps deep nesting from the parser.
  if (std::ranges::count(line, '{') != 1 ||
      line.find_first_of(std::string_view("[\0", 2)) != std::string_view::npos) {
    return std::nullopt;
  }
  const Json object = Json::parse(line, nullptr, false);
  if (!object.is_object() || std::ssize(object) != std::ranges::count(line, ':')) {
    return std::nullopt;
  }
  std::vector<Sample> samples;
  for (const auto& [key, value] : object.items()) {
    if (!value.is_null() && !(value.is_number() && add_sample(samples, key, value.get<double>()))) {
      return std::nullopt;
    }
  }
  return samples;
}

}  // namespace wattbench
