#include "machine/sensors/rapl_zones.hpp"

#include <algorithm>
#include <map>

#include "base/os/sysfs.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// The kernel's number for the processor's maker, in hexadecimal. Empty where /sys does not show it.
std::string vendor_code() {
  constexpr std::string_view prefix = "cpu:type:x86,ven";
  const std::string alias = attribute_text(sysfs_root() / "devices/system/cpu/modalias");
  return alias.starts_with(prefix) ? alias.substr(prefix.size(), 4) : "";
}

/// Intel's dies each have a counter. AMD's share their package's, which some kernels list once for each die.
bool share_counter(const fs::path& die, const fs::path& other_die) {
  if (!vendor_code().empty()) {
    return is_amd_processor();
  }
  constexpr Nanoseconds pause = 30ms;
  const auto before_uj = attribute_number(die / "energy_uj");
  try_sleep_for(pause, {});
  const auto other_uj = attribute_number(other_die / "energy_uj");
  try_sleep_for(pause, {});
  return before_uj <= other_uj && other_uj <= attribute_number(die / "energy_uj");
}

/// The name of each top-level zone, without the zones that only repeat another die's counter.
std::map<fs::path, std::string> top_zone_names(const std::vector<fs::path>& found) {
  std::map<fs::path, std::string> names;
  std::map<std::string, fs::path> first_dies;
  for (const fs::path& zone : found) {
    if (std::ranges::count(zone.filename().string(), ':') > 1) {
      continue;
    }
    const std::string name = attribute_text(zone / "name");
    const std::string package = name.substr(0, name.find("-die-"));
    const auto [first, is_first] = first_dies.try_emplace(package, zone);
    if (!is_first && package != name && share_counter(first->second, zone)) {
      names[first->second] = package;
    } else {
      names[zone] = name;
    }
  }
  return names;
}

/// The zone intel-rapl:1:0 lies in intel-rapl:1, and that zone lies in itself.
fs::path top_zone_of(const fs::path& zone) {
  const std::vector<std::string> parts = split(zone.filename().string(), ':');
  return zone.parent_path() / (parts[0] + ":" + parts[1]);
}

}  // namespace

EnergyMeter RaplZone::meter() const {
  return {folder / "energy_uj", attribute_number(folder / "max_energy_range_uj")};
}

/// AMD's processors use the same names. The zones called intel-rapl-mmio are the packages again.
std::vector<fs::path> rapl_folders() {
  std::vector<fs::path> found = devices_of("powercap");
  std::erase_if(found,
                [](const fs::path& zone) { return !zone.filename().string().starts_with("intel-rapl:"); });
  return found;
}

std::vector<RaplZone> rapl_zones() {
  const std::vector<fs::path> folders = rapl_folders();
  const std::map<fs::path, std::string> top_names = top_zone_names(folders);
  std::vector<RaplZone> zones;
  for (const fs::path& folder : folders) {
    if (const auto top = top_names.find(top_zone_of(folder)); top != top_names.end()) {
      const bool is_top = folder == top->first;
      zones.push_back({folder, is_top ? top->second : attribute_text(folder / "name"), top->second, is_top});
    }
  }
  return zones;
}

bool is_amd_processor() { return vendor_code() == "0002" || vendor_code() == "0009"; }

}  // namespace wattbench
