#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// What the kernel knows about a device without asking it, so that nothing here wakes one.
namespace wattbench {

/// The hardware behind an entry of /sys/class, as a path below /sys/devices. Empty for a virtual device.
std::filesystem::path hardware_path_of(const std::filesystem::path& entry);

/// Whether reading the sensors of an entry of /sys/class would wake its device, or restart the timer that
/// lets it sleep.
bool is_disturbed_by_reading(const std::filesystem::path& entry);

/// Whether an entry of /sys/class/hwmon is a sensor inside the CPU.
bool is_processor_chip(const std::filesystem::path& chip);

constexpr std::string_view amd_driver = "amdgpu";

struct GraphicsCard {
  /// Its folder in /sys/bus/pci/devices.
  std::filesystem::path folder;
  std::string pci_address;
  /// The kernel driver's name. It is empty if none is bound to the card.
  std::string driver;
  bool is_asleep = false;
  /// Runtime power management is allowed to suspend it while it is not in use.
  bool may_sleep = false;
};

/// The display and 3D controllers on the PCI bus. A container may be able to use a card that it cannot list.
std::vector<GraphicsCard> graphics_cards();

/// Listing the OpenCL devices wakes every card that has a driver.
bool would_opencl_wake_a_card();

}  // namespace wattbench
