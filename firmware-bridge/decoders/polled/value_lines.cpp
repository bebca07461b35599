#include "firmware-bridge/decoders/polled/value_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>

#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"
#include "firmware-bridge/decoders/polled/measurement.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

constexpr double no_line_value = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t longest_line_key = 64;

constexpr auto written_units = std::to_array<WrittenUnit>({{"W", "W"},
                                                           {"watt", "W"},
                                                           {"watts", "W"},
                                                           {"mW", "W", 1e-3},
                                                           {"milliwatts", "W", 1e-3},
                                                           {"uW", "W", 1e-6},
                                                           {"µW", "W", 1e-6},
                                                           {"microwatts", "W", 1e-6},
                                                           {"kW", "W", 1e3},
                                                           {"kilowatts", "W", 1e3},
                                                           {"J", "J"},
                                                           {"joules", "J"},
                                                           {"mJ", "J", 1e-3},
                                                           {"uJ", "J", 1e-6},
                                                           {"kJ", "J", 1e3},
                                                           {"Wh", "J", 3600},
                                                           {"kWh", "J", 3.6e6},
                                                           {"V", "V"},
                                                           {"A", "A"},
                                                           {"VA", "VA"},
                                                           {"Hz", "Hz"},
                                                           {"%", "%"},
                                                           {"C", "degC"}});

/// Splits a key such as GPU.powerDraw_mW into lower-case words.
std::vector<std::string> words_of_key(std::string_view key) {
  std::vector<std::string> words(1);
  char before = ' ';
  for (const char letter : key) {
    const bool is_letter = std::isalpha(static_cast<unsigned char>(letter)) != 0;
    // The capital of mW or kWh starts no word.
    const bool is_hump = letter >= 'A' && letter <= 'Z' && before >= 'a' && words.back().size() > 1;
    if (!words.back().empty() && (!is_letter || is_hump)) {
      words.emplace_back();
    }
    words.back() += is_letter ? to_lower({&letter, 1}) : "";
    before = letter;
  }
  std::erase(words, "");
  return words;
}

WrittenUnit unit_in_key(const std::string& key) {
  const std::vector<std::string> words = words_of_key(key);
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  if (words.empty() || has_any({"factor", "limit", "cap", "max", "min", "peak", "apparent", "reactive",
                                "state", "hours", "rated", "id", "percent"})) {
    return {};
  }
  // A last letter may as well name a phase, as in power_a.
  if (const auto unit = find_written_unit(words.back());
      unit && (words.back().size() > 1 || !has_any({"power"}))) {
    return *unit;
  }
  if (has_any({"power", "apower", "pwr", "watt", "watts"}) || oem_traits(key, {}).unit == "W") {
    return {"W", "W"};
  }
  return {};
}

LineValue line_value(std::string key, double value, std::optional<WrittenUnit> written) {
  const WrittenUnit named = unit_in_key(key);
  const WrittenUnit unit = written.value_or(named);
  if (unit.stored == "J" && (key.empty() || to_lower(key).starts_with("energy") || find_written_unit(key))) {
    key = polled_energy_key;
  } else if (key.empty()) {
    key = polled_power_key;
  } else if (named.factor != 1) {
    // The key must not name a unit that its values are no longer in.
    key = key.substr(0, to_lower(key).rfind(to_lower(named.symbol))) + to_lower(named.stored);
  }
  return {std::move(key), std::string(unit.stored), value * unit.factor};
}

bool says_no_value(std::string_view text) {
  return is_missing_value(text) || equal_ignoring_case(text, "N/A") || text == "-" ||
         (text.starts_with('[') && text.ends_with(']'));
}

/// Parses a number with an optional unit after it.
std::optional<std::pair<double, std::optional<WrittenUnit>>> parse_amount(std::string_view text) {
  if (const auto number = to_number(text)) {
    return std::pair(*number, std::optional<WrittenUnit>{});
  }
  const std::size_t end = text.find_last_of("0123456789") + 1;
  const auto number = to_number(text.substr(0, end));
  const auto unit = find_written_unit(trim(text.substr(end)));
  return number && unit ? std::optional(std::pair(*number, unit)) : std::nullopt;
}

std::string_view without_quotes(std::string_view text) {
  text = trim(text);
  return text.size() > 1 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2)
                                                                      : text;
}

/// A value ends at a comma or semicolon, or at the space before the next key.
std::size_t end_of_value(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of(",;"), text.size());
  const std::size_t space = text.find_first_of(" \t", text.find_first_not_of(" \t"));
  const std::size_t next_separator = text.find_first_of(":=", space);
  if (next_separator >= end) {
    return end;
  }
  const std::size_t key_end = text.find_last_not_of(" \t", next_separator - 1);
  return std::max(space, std::min(text.find_last_of(" \t", key_end), key_end));
}

/// Returns no values unless the whole line is made of pairs.
std::vector<LineValue> values_of_pairs(std::string_view line) {
  std::vector<LineValue> values;
  while (!line.empty() && values.size() <= limits::channels_per_source) {
    const std::size_t separator = line.find_first_of(":=");
    const std::string key(without_quotes(line.substr(0, separator)));
    if (separator == std::string_view::npos || key.empty() || key.find_first_of(",;") != std::string::npos) {
      return {};
    }
    line.remove_prefix(separator + 1);
    const std::size_t end = end_of_value(line);
    if (const auto amount = parse_amount(without_quotes(line.substr(0, end)))) {
      values.push_back(line_value(key, amount->first, amount->second));
    } else if (unit_in_key(key).stored == "W") {
      values.push_back(line_value(key, no_line_value, std::nullopt));
    }
    line = trim(line.substr(std::min(end + 1, line.size())));
  }
  return values;
}

std::vector<LineValue> values_of_json(const Json& json, const std::vector<std::string>& pointers) {
  std::vector<LineValue> values;
  values.reserve(pointers.size());
  for (const std::string& pointer : pointers) {
    values.push_back({pointers.size() == 1 ? polled_power_key : key_of_pointer(pointer), "W",
                      number_at(json, Json::json_pointer(pointer)).value_or(no_line_value)});
  }
  for (const auto& [pointer, leaf] : pointers.empty() ? leaves_of(json) : JsonLeaves{}) {
    const std::string key = key_of_pointer(pointer);
    const auto amount =
        leaf->is_string() ? parse_amount(trim(leaf->get_ref<const std::string&>())) : std::nullopt;
    if (leaf->is_number()) {
      values.push_back(line_value(key, leaf->get<double>(), std::nullopt));
    } else if (unit_in_key(key).stored == "W") {
      values.push_back(amount ? line_value(key, amount->first, amount->second)
                              : line_value(key, no_line_value, std::nullopt));
    }
  }
  return values;
}

std::vector<LineValue> values_of_line(std::string_view line, const std::vector<std::string>& pointers) {
  if (line.starts_with('{') || !pointers.empty()) {
    const Json json = parse_payload(line);
    return json.is_discarded() ? std::vector<LineValue>{} : values_of_json(json, pointers);
  }
  if (const auto amount = parse_amount(line)) {
    const WrittenUnit unit = amount->second.value_or(WrittenUnit{"W", "W"});
    return unit.stored == "W" || unit.stored == "J" ? std::vector{line_value("", amount->first, unit)}
                                                    : std::vector<LineValue>{};
  }
  return says_no_value(line) ? std::vector<LineValue>{{polled_power_key, "W", no_line_value}}
                             : values_of_pairs(line);
}

}  // namespace

std::optional<WrittenUnit> find_written_unit(std::string_view symbol) {
  const auto* found = std::ranges::find_if(
      written_units, [&](const WrittenUnit& unit) { return equal_ignoring_case(unit.symbol, symbol); });
  return found == written_units.end() ? std::nullopt : std::optional(*found);
}

std::vector<LineValue> parse_value_line(std::string_view line, const std::vector<std::string>& pointers) {
  if (line.size() > limits::mqtt_payload_bytes) {
    throw Failure("a line longer than the limit of 64 KiB");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  line = trim(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  std::vector<LineValue> values = values_of_line(line, pointers);
  if (values.size() > limits::channels_per_source) {
    throw Failure("a line with more values than the limit of 256");
  }
  const auto is_damaged = [&](const LineValue& value) {
    return value.key.size() > longest_line_key || printable(value.key) != value.key ||
           std::isinf(value.value) || std::ranges::count(values, value.key, &LineValue::key) > 1;
  };
  if (values.empty() || std::ranges::any_of(values, is_damaged)) {
    throw Failure("the line {}, which is not {}", quote(line),
                  pointers.empty() ? "one number, key:value pairs or JSON with numbers" : "JSON");
  }
  return values;
}

}  // namespace wattbench
