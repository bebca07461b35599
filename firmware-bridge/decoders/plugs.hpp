#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "core/reading.hpp"

// Smart plugs: Tasmota, Shelly, Zigbee2MQTT and ESPHome.
namespace wattbench {

struct PlugMessage {
  /// The part of the topic that names the plug.
  std::string device;
  /// None for a message of the plug's that holds no reading.
  std::vector<Sample> samples;
};

/// Nothing unless the topic and payload are a plug's. `json` is the payload, if that is an object.
std::optional<PlugMessage> parse_plug_message(const std::vector<std::string>& levels,
                                              std::string_view payload, const Json& json);

std::string_view plug_unit(const std::string& key);

}  // namespace wattbench
