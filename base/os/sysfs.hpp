#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wattbench {

/// Returns /sys, or the folder that WATTBENCH_SYSFS names in its place.
std::filesystem::path sysfs_root();

/// Lists the devices of a class such as "hwmon", in the order of their names.
std::vector<std::filesystem::path> devices_of(const std::string& class_name);

/// Returns the trimmed text of an attribute, which is empty if the file cannot be read.
std::string attribute_text(const std::filesystem::path& file);
std::optional<double> attribute_number(const std::filesystem::path& file);

/// Whether a power supply is a battery that powers the machine, as opposed to a mouse's battery.
bool is_system_battery(const std::filesystem::path& supply);

}  // namespace wattbench
