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

std::string word_in(const fs::path& file) { return std::string(trim(read_text(file).value_or(""))); }

std::optional<double> number_in(const fs::path& file) { return to_number(word_in(file)); }

bool is_system_battery(const fs::path& supply) {
  return word_in(supply / "type") == "Battery" && word_in(supply / "scope") != "Device";
}

}  // namespace wattbench
