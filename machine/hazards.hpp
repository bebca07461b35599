#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace wattbench {

/// Finds why loads must not run: a sensor near its critical temperature, or batteries that are running low.
/// The check leaves alone the devices that can sleep, because a reading would keep them awake.
class HazardCheck {
 public:
  explicit HazardCheck(std::filesystem::path sysfs) : sysfs_(std::move(sysfs)) {}

  /// The first call must be made before any load runs.
  std::optional<std::string> find();

 private:
  std::optional<std::string> hot_chip(const std::filesystem::path& chip);

  std::filesystem::path sysfs_;
  /// What each temperature input of the hwmon chips read at first.
  std::map<std::filesystem::path, double> first_c_;
};

/// The hazard that a machine has before any load runs.
std::optional<std::string> find_hazard(const std::filesystem::path& sysfs);

}  // namespace wattbench
