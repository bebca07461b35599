#include "base/os/sysfs.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {

namespace fs = std::filesystem;

fs::path sysfs_root() {
  const char* stand_in = secure_getenv("WATTBENCH_SYSFS");
  return stand_in != nullptr ? stand_in : "/sys";
}

std::vector<fs::path> devices_of(const std::string& class_name) {
  std::vector<fs::path> devices = entries_of(sysfs_root() / "class" / class_name);
  std::ranges::sort(devices);
  return devices;
}

std::string attribute_text(const fs::path& file) { return std::string(trim(read_text(file).value_or(""))); }

std::optional<double> attribute_number(const fs::path& file) { return to_number(attribute_text(file)); }

bool is_system_battery(const fs::path& supply) {
  return attribute_text(supply / "type") == "Battery" && attribute_text(supply / "scope") != "Device";
}

}  // namespace wattbench
