#include "machine/sensors/hardware.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>

#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// The `power` folder of the device, or of its nearest ancestor that has runtime power management.
fs::path power_folder_of(const fs::path& device) {
  std::error_code absent;
  for (fs::path folder = fs::canonical(device, absent); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (const std::string status = attribute_text(folder / "power/runtime_status");
        !status.empty() && status != "unsupported") {
      return folder / "power";
    }
  }
  return {};
}

bool is_suspended(const fs::path& power_folder) {
  return !power_folder.empty() && attribute_text(power_folder / "runtime_status").starts_with("suspend");
}

}  // namespace

fs::path hardware_path_of(const fs::path& entry) {
  std::error_code absent;
  return fs::is_symlink(entry / "device", absent)
             ? fs::relative(entry / "device", sysfs_root() / "devices", absent)
             : fs::path();
}

bool is_disturbed_by_reading(const fs::path& entry) {
  const fs::path power = power_folder_of(entry / "device");
  // The delay can be read only if the driver suspends the device after some time without use.
  return is_suspended(power) || (!power.empty() && attribute_text(power / "control") == "auto" &&
                                 attribute_number(power / "autosuspend_delay_ms") >= 0);
}

bool is_processor_chip(const fs::path& chip) {
  constexpr std::array<std::string_view, 7> names{"coretemp",   "k10temp", "zenpower",    "cpu_thermal",
                                                  "amd_energy", "zenergy", "fam15h_power"};
  return std::ranges::count(names, attribute_text(chip / "name")) > 0;
}

std::vector<GraphicsCard> graphics_cards() {
  constexpr std::string_view display_class = "0x03";
  std::vector<fs::path> devices = entries_of(sysfs_root() / "bus/pci/devices");
  std::ranges::sort(devices);
  std::vector<GraphicsCard> cards;
  for (const fs::path& device : devices) {
    if (attribute_text(device / "class").starts_with(display_class)) {
      cards.push_back({device, device.filename(),
                       field_of(attribute_text(device / "uevent"), "DRIVER").value_or(""),
                       is_suspended(device / "power"), attribute_text(device / "power/control") == "auto"});
    }
  }
  return cards;
}

bool would_opencl_wake_a_card() {
  // A card that is set aside for a virtual machine sleeps, and OpenCL cannot reach it.
  return std::ranges::any_of(graphics_cards(), [](const GraphicsCard& card) {
    return card.is_asleep && !card.driver.empty() && card.driver != "vfio-pci";
  });
}

}  // namespace wattbench
