#include "firmware-bridge/decoders/serial/line_formats.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view radio_mark = "OK ";
constexpr int largest_node = 1023;
constexpr int largest_byte = 255;
constexpr std::array emonlib_keys{"power", "apparent_power", "Vrms", "Irms", "pf"};

Words words_of(std::string_view line) {
  Words words = split(line, ' ');
  std::erase(words, "");
  return words;
}

std::optional<int> whole_number(std::string_view word, int largest) {
  const auto value =
      word.find_first_not_of("0123456789") == std::string_view::npos ? to_number(word) : std::nullopt;
  return value && *value <= largest ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

bool has_decimals(const std::string& word) { return word.find('.') != std::string::npos; }

/// Real power over apparent power is the power factor, and volts times amperes is the apparent power.
bool fits_emonlib(const Words& words) {
  if (words.size() != emonlib_keys.size() || !std::ranges::all_of(words, has_decimals)) {
    return false;
  }
  const auto value = [&](std::size_t index) { return to_number(words[index]).value_or(NAN); };
  constexpr double rounding = 0.01;
  return std::abs(value(0) - value(1) * value(4)) <= rounding * (1 + value(1)) &&
         std::abs(value(1) - value(2) * value(3)) <= rounding * (1 + value(2) + value(3));
}

std::optional<NumbersLine> parse_radio(std::string_view line, const NodeTables& tables) {
  Words words = words_of(line.substr(line.starts_with(radio_mark) ? radio_mark.size() : 0));
  std::optional<double> rssi_dbm;
  if (!words.empty() && words.back().starts_with('(') && words.back().ends_with(')')) {
    const std::string text = words.back().substr(1, words.back().size() - 2);
    if (!is_printed_number(text)) {
      return std::nullopt;
    }
    rssi_dbm = to_number(text);
    words.pop_back();
  }
  NumbersLine parsed{.node = words.size() > 1 ? whole_number(words.front(), largest_node) : std::nullopt,
                     .is_direct = rssi_dbm == 0.0};
  std::vector<std::uint8_t> bytes;
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (const auto byte = whole_number(words[index], largest_byte)) {
      bytes.push_back(static_cast<std::uint8_t>(*byte));
    }
  }
  if (!parsed.node || bytes.size() + 1 != words.size()) {
    return std::nullopt;
  }
  parsed.samples = tables.unpack(*parsed.node, std::move(bytes));
  // Some receivers print a number that is no signal strength.
  if (rssi_dbm && *rssi_dbm != 0 && std::abs(*rssi_dbm) <= largest_byte &&
      std::ranges::count(parsed.samples, "rssi", &Sample::key) == 0) {
    parsed.samples.push_back({"rssi", *rssi_dbm});
  }
  return parsed;
}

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

bool is_numbers_line(std::string_view line) {
  if (line.starts_with(radio_mark)) {
    return true;
  }
  const Words words = words_of(line);
  return words.size() > 1 && is_printed_number(words.front()) &&
         std::ranges::all_of(
             words, [](const std::string& word) { return is_printed_number(word) || word == "nan"; });
}

std::optional<LineFormat> format_of_numbers(std::string_view line, const NodeTables& tables) {
  if (line.starts_with(radio_mark)) {
    return LineFormat::radio;
  }
  const Words words = words_of(line);
  if (fits_emonlib(words)) {
    return LineFormat::emonlib;
  }
  const auto node = whole_number(words.front(), largest_node);
  if (node && std::ranges::any_of(words, has_decimals)) {
    return tables.expects_values(*node, words.size() - 1) ? std::optional(LineFormat::columns) : std::nullopt;
  }
  return node && tables.expects_bytes(*node, words.size() - 1) ? std::optional(LineFormat::radio)
                                                               : std::nullopt;
}

std::optional<NumbersLine> parse_numbers_line(std::string_view line, LineFormat format,
                                              const NodeTables& tables) {
  if (format == LineFormat::radio) {
    return parse_radio(line, tables);
  }
  const Words words = words_of(line);
  std::vector<std::optional<double>> values(words.size());
  std::ranges::transform(words, values.begin(), to_number);
  if (format == LineFormat::columns) {
    const auto node = whole_number(words.front(), largest_node);
    return node ? std::optional(NumbersLine{node, tables.name_printed(*node, std::span(values).subspan(1))})
                : std::nullopt;
  }
  if (words.size() != emonlib_keys.size() || !values.front()) {
    return std::nullopt;
  }
  NumbersLine parsed;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index]) {
      parsed.samples.push_back({emonlib_keys.at(index), *values[index]});
    }
  }
  return parsed;
}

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
