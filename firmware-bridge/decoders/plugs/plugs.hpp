#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/json.hpp"
#include "domain/meter/reading.hpp"

// Smart plugs: Tasmota, Shelly, Zigbee2MQTT and ESPHome.
namespace wattbench {

enum class PlugMake : std::uint8_t { tasmota, shelly, zigbee, esphome };

struct PlugMessage {
  PlugMake make = PlugMake::shelly;
  /// The part of the topic that names the plug.
  std::string device;
  /// There are no samples in a plug's message that holds no reading.
  std::vector<Sample> samples;
  /// The plug says that its power sensor has no value.
  bool lacks_power = false;
};

/// A last will, or some other message that says that a device has gone.
struct OfflineNotice {
  /// The part of the topic that names the device.
  std::string device;
  /// The device is Zigbee2MQTT itself, and all the plugs under its topic have gone with it.
  bool is_gateway = false;
};

std::optional<OfflineNotice> parse_offline_notice(const std::vector<std::string>& levels,
                                                  std::string_view payload, const Json& json);

/// The topics outside a source's own on which its plug may be declared offline.
std::vector<std::string> outer_will_topics(const std::string& topic);

/// Returns nothing unless the topic and payload are a plug's. `json` is the payload, if that is an object.
std::optional<PlugMessage> parse_plug_message(const std::vector<std::string>& levels,
                                              std::string_view payload, const Json& json);

std::string_view plug_unit(const std::string& key, const std::string& device = "");

/// The unit of an ESPHome sensor, whose messages carry only the name that its owner gave it. Empty if the
/// name does not say. `device` is the topic of the sensor's device.
std::string_view unit_of_sensor(const std::string& name, const std::string& device);

}  // namespace wattbench
