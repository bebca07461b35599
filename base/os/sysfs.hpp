#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wattbench {

/// /sys, or the folder that WATTBENCH_SYSFS puts in its place.
std::filesystem::path sysfs_root();

/// The devices of a class such as "hwmon", in the order of their names.
std::vector<std::filesystem::path> devices_of(const std::string& class_name);

/// An attribute's text, trimmed. Empty if it cannot be read.
std::string word_in(const std::filesystem::path& file);
std::optional<double> number_in(const std::filesystem::path& file);

/// A battery that powers the machine, and not a mouse.
bool is_system_battery(const std::filesystem::path& supply);

}  // namespace wattbench
