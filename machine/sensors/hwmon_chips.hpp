#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "domain/meter/source_info.hpp"

// The chips in /sys/class/hwmon that measure power, and the names by which a source finds them.
namespace wattbench {

struct PowerChip {
  std::filesystem::path folder;
  /// Its driver's name, such as "ina226".
  std::string name;
  /// NAME@LOCATION, where the location is a GPU's PCI address or any other chip's path below /sys/devices.
  /// A chip with no device goes by its name alone or, if another has that name too, by its folder.
  std::string full_name;
  /// The name if no other chip has it, and otherwise the full name.
  std::string shortest_name;
  SourceInfo info;
  /// The files of its power and energy inputs. An input's average comes before its instant value. For a chip
  /// that leaves it to the reader to multiply a rail's current by its voltage, these are the currents.
  std::vector<std::filesystem::path> inputs;
};

/// Lists the chips without reading any of their sensors.
std::vector<PowerChip> power_chips();

/// The one chip that `hwmon:WANTED` names. Throws InputError if there is none, or more than one.
///
/// The kernel numbers the folders anew at each boot. So the first use of a name such as "hwmon3" notes which
/// chip has that folder, and every later use finds the same chip.
PowerChip find_power_chip(const std::string& wanted);

}  // namespace wattbench
