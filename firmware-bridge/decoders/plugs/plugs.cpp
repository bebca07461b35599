#include "firmware-bridge/decoders/plugs/plugs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <vector>
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"

namespace wattbench {
namespace {

using Levels = std::vector<std::string>;

struct PlugField {
  const char* pointer;
  std::string_view key;
  double factor = 1;
};

constexpr double wh_per_kwh = 1000;
constexpr std::array tasmota_fields{PlugField{"/Power", "W"}, PlugField{"/Voltage", "V"},
                                    PlugField{"/Current", "A"}, PlugField{"/Total", "Wh", wh_per_kwh}};
constexpr std::array zigbee_fields{PlugField{"/power", "W"}, PlugField{"/voltage", "V"},
                                   PlugField{"/current", "A"}, PlugField{"/energy", "Wh", wh_per_kwh}};
constexpr std::array shelly_fields{PlugField{"/apower", "W"}, PlugField{"/act_power", "W"},
                                   PlugField{"/voltage", "V"}, PlugField{"/current", "A"},
                                   PlugField{"/aenergy/total", "Wh"}};
/// A three-phase meter gives its powers as the component em:0, and its energy as emdata:0.
constexpr std::array three_phase_shelly_fields{
    PlugField{"/total_act_power", "W"}, PlugField{"/a_act_power", "W_a"}, PlugField{"/b_act_power", "W_b"},
    PlugField{"/c_act_power", "W_c"},   PlugField{"/a_voltage", "V_a"},   PlugField{"/b_voltage", "V_b"},
    PlugField{"/c_voltage", "V_c"},     PlugField{"/a_current", "A_a"},   PlugField{"/b_current", "A_b"},
    PlugField{"/c_current", "A_c"},     PlugField{"/total_act", "Wh"}};
/// Here `pointer` is the topic's last level. The energy is in watt-minutes.
constexpr std::array old_shelly_fields{PlugField{"power", "W"}, PlugField{"voltage", "V"},
                                       PlugField{"current", "A"}, PlugField{"energy", "Wh", 1.0 / 60}};

void add(PlugMessage& message, const std::string& key, std::optional<double> value, double factor = 1) {
  if (value && std::isfinite(*value * factor) &&
      std::ranges::count(message.samples, key, &Sample::key) == 0) {
    message.samples.push_back({key, *value * factor});
  }
}

/// Some plugs send a power of zero for a few seconds while the current goes on flowing.
void leave_out_false_zeros(PlugMessage& message) {
  // A plug's own electronics and an idle supply's filter draw less than this.
  constexpr double least_load_va = 5;
  constexpr double usual_mains_v = 230;
  const Frame frame{.samples = message.samples};
  for (Sample& sample : message.samples) {
    if (sample.value != 0 || plug_unit(sample.key) != "W") {
      continue;
    }
    const std::string outlet = sample.key.substr(1);
    const double volts = frame.value("V" + outlet).value_or(frame.value("V").value_or(usual_mains_v));
    if (volts * frame.value("A" + outlet).value_or(0) >= least_load_va) {
      sample.left_out = "the plug reports no power while current flows";
    }
  }
}

/// A unit with several outlets sends arrays, whose elements are numbered from 1.
void add_fields(PlugMessage& message, const Json& object, std::span<const PlugField> fields,
                const std::string& outlet = "") {
  constexpr std::size_t most_outlets = 16;
  for (const PlugField& field : fields) {
    const Json::json_pointer pointer(field.pointer);
    const std::string key = std::string(field.key) + outlet;
    add(message, key, number_at(object, pointer), field.factor);
    const std::size_t outlets =
        object.contains(pointer) && object.at(pointer).is_array() ? object.at(pointer).size() : 0;
    for (std::size_t index = 0; index < std::min(outlets, most_outlets); ++index) {
      add(message, key + std::to_string(index + 1), number_at(object, pointer / index), field.factor);
    }
  }
}

std::string topic_without(const Levels& levels, std::ptrdiff_t last_levels) {
  return join({levels.begin(), levels.end() - last_levels}, "/");
}

PlugMessage message_of(PlugMake make, const Levels& levels, std::ptrdiff_t levels_after_device) {
  return {make, topic_without(levels, levels_after_device), {}};
}

/// Shelly counts outlets from 0, and the first goes without a number.
std::string shelly_outlet(std::string_view index) { return index == "0" ? "" : std::string(index); }

void add_shelly_component(PlugMessage& message, const std::string& name, const Json& status) {
  const auto colon = name.find(':');
  if (colon == std::string::npos) {
    return;
  }
  const std::string kind = name.substr(0, colon);
  PlugMessage component;
  add_fields(component, status,
             kind == "em" || kind == "emdata" ? std::span<const PlugField>(three_phase_shelly_fields)
                                              : std::span<const PlugField>(shelly_fields),
             shelly_outlet(name.substr(colon + 1)));
  // An energy meter's clamp shows some current on a circuit that draws no power, so its zeros are true.
  if (!kind.starts_with("em")) {
    leave_out_false_zeros(component);
  }
  for (Sample& sample : component.samples) {
    if (std::ranges::count(message.samples, sample.key, &Sample::key) == 0) {
      message.samples.push_back(std::move(sample));
    }
  }
}

std::optional<PlugMessage> parse_json(const Levels& levels, const Json& json) {
  const std::string parent = levels.size() > 2 ? levels[levels.size() - 2] : "";
  if (levels.back() == "SENSOR" && json.contains("ENERGY")) {
    PlugMessage message = message_of(PlugMake::tasmota, levels, 1);
    add_fields(message, json.at("ENERGY"), tasmota_fields);
    leave_out_false_zeros(message);
    return message;
  }
  if (parent == "status" && levels.back().find(':') != std::string::npos) {
    PlugMessage message = message_of(PlugMake::shelly, levels, 2);
    add_shelly_component(message, levels.back(), json);
    return message;
  }
  if (parent == "events" && levels.back() == "rpc" && json.contains("params")) {
    PlugMessage message = message_of(PlugMake::shelly, levels, 2);
    for (const auto& [name, status] : json.at("params").items()) {
      add_shelly_component(message, name, status);
    }
    if (!message.samples.empty()) {
      add(message, "time", number_at(json, Json::json_pointer("/params/ts")));
    }
    return message;
  }
  // emonHub's JSON may have a key "power" too, but always has the time.
  if (json.contains("power") && !(json.contains("time") && json.at("time").is_number())) {
    PlugMessage message = message_of(PlugMake::zigbee, levels, 0);
    add_fields(message, json, zigbee_fields);
    // After a plug is switched off, its cached current lags behind its power.
    if (json.value("state", Json()) != "OFF") {
      leave_out_false_zeros(message);
    }
    return message;
  }
  return std::nullopt;
}

std::optional<PlugMessage> parse_number(const Levels& levels, std::optional<double> value) {
  const std::string kind = levels.size() > 3 ? levels[levels.size() - 3] : "";
  if (kind == "sensor" && levels.back() == "state") {
    PlugMessage message = message_of(PlugMake::esphome, levels, 3);
    add(message, levels[levels.size() - 2], value);
    message.lacks_power =
        message.samples.empty() && plug_unit(levels[levels.size() - 2], message.device) == "W";
    return message;
  }
  if (kind == "relay" || kind == "emeter") {
    PlugMessage message = message_of(PlugMake::shelly, levels, 3);
    for (const PlugField& field : old_shelly_fields) {
      if (levels.back() == field.pointer) {
        add(message, std::string(field.key) + shelly_outlet(levels[levels.size() - 2]), value, field.factor);
      }
    }
    return message;
  }
  return levels.front() == "shellies" ? std::optional(PlugMessage{}) : std::nullopt;
}

struct NamedUnit {
  /// A word that ends with this names the quantity.
  std::string_view ending;
  std::string_view unit;
};

constexpr auto quantity_words = std::to_array<NamedUnit>(
    {{"power", "W"},      {"watt", "W"},     {"watts", "W"},      {"wattage", "W"}, {"volt", "V"},
     {"volts", "V"},      {"voltage", "V"},  {"current", "A"},    {"amps", "A"},    {"amperage", "A"},
     {"factor", "ratio"}, {"time", "s"},     {"energy", ""},      {"wh", ""},       {"kw", ""},
     {"hours", ""},       {"frequency", ""}, {"temperature", ""}, {"humidity", ""}, {"signal", ""},
     {"rssi", ""},        {"heap", ""},      {"limit", ""}});

/// These make a power something other than a load's watts. A daily power is an energy.
constexpr auto other_powers = std::to_array<NamedUnit>(
    {{"apparent", "VA"}, {"reactive", "var"}, {"tx", ""}, {"max", ""}, {"daily", ""}, {"today", ""}});

std::vector<std::string> words_of_name(const std::string& name) {
  std::vector<std::string> words;
  boost::split(words, to_lower(name), boost::is_any_of("_- .0123456789"));
  std::erase(words, "");
  return words;
}

/// A sensor's name usually starts with its device's, which may hold any word. The device's may go on with
/// part of its MAC address.
std::vector<std::string> own_words(const std::string& name, const std::string& device) {
  std::vector<std::string> words = words_of_name(name);
  const std::vector<std::string> of_device = words_of_name(device.substr(device.rfind('/') + 1));
  const auto [own, unmatched] = std::ranges::mismatch(words, of_device);
  if (own != words.end() && (unmatched == of_device.end() || own - words.begin() > 1)) {
    words.erase(words.begin(), own);
  }
  return words;
}

}  // namespace

std::optional<OfflineNotice> parse_offline_notice(const Levels& levels, std::string_view payload,
                                                  const Json& json) {
  const std::string& last = levels.back();
  const bool says_offline =
      json.is_object() ? json.value("state", Json()) == "offline" : equal_ignoring_case(payload, "offline");
  if (says_offline && levels.size() > 2 && last == "state" && levels[levels.size() - 2] == "bridge") {
    return OfflineNotice{topic_without(levels, 2), true};
  }
  // These are the last-will topics of Tasmota, ESPHome, Zigbee2MQTT and Shelly.
  if ((says_offline && (last == "LWT" || last == "status" || last == "availability")) ||
      (last == "online" && payload == "false")) {
    return OfflineNotice{topic_without(levels, 1)};
  }
  return std::nullopt;
}

std::vector<std::string> outer_will_topics(const std::string& topic) {
  const Levels levels = split(topic, '/');
  if (levels.size() > 1 && levels.back() == "SENSOR") {
    return {topic_without(levels, 1) + "/LWT"};
  }
  // Zigbee2MQTT's base topic and its plugs' names may both have several levels.
  std::vector<std::string> topics;
  for (std::ptrdiff_t name_levels = 1; name_levels < std::ssize(levels); ++name_levels) {
    topics.push_back(topic_without(levels, name_levels) + "/bridge/state");
  }
  return topics;
}

std::optional<PlugMessage> parse_plug_message(const Levels& levels, std::string_view payload,
                                              const Json& json) {
  return json.is_object() ? parse_json(levels, json) : parse_number(levels, to_number(payload));
}

std::string_view plug_unit(const std::string& key, const std::string& device) {
  const std::string stem = key.substr(0, key.find_first_of("0123456789_"));
  for (const std::string_view unit : {"W", "V", "A", "Wh"}) {
    if (stem == unit) {
      return unit;
    }
  }
  return unit_of_sensor(key, device);
}

std::string_view unit_of_sensor(const std::string& name, const std::string& device) {
  const std::vector<std::string> words = own_words(name, device);
  // The last quantity decides, as in power_strip_voltage and current_power.
  std::string_view unit;
  for (const std::string& word : words) {
    const auto* quantity = std::ranges::find_if(
        quantity_words, [&](const NamedUnit& known) { return word.ends_with(known.ending); });
    unit = quantity != quantity_words.end() ? quantity->unit : unit;
  }
  for (const NamedUnit& other : other_powers) {
    if (unit == "W" && std::ranges::any_of(words, [&](const std::string& word) {
          return word == other.ending || word == std::string(other.ending) + "power";
        })) {
      return other.unit;
    }
  }
  return unit;
}

}  // namespace wattbench
