#include "firmware-bridge/decoders/serial/numbers_line.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/serial/oem_line.hpp"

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

}  // namespace wattbench
