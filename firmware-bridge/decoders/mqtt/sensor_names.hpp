#pragma once

#include <string>
#include <string_view>

namespace wattbench {

/// The unit of an ESPHome sensor, whose messages carry only the name that its owner gave it. Empty if the
/// name does not say. `device` is the topic of the sensor's device.
std::string_view unit_of_sensor(const std::string& name, const std::string& device);

}  // namespace wattbench
