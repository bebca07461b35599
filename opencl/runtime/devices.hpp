#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wattbench {

struct DeviceDescription {
  std::string name;
  /// "gpu", "cpu" or "accelerator"
  std::string type;
  std::string platform;
  std::string driver;
  unsigned compute_units = 0;
  std::uint64_t memory_bytes = 0;
  /// Into sub-devices of any sizes.
  bool can_be_divided = false;
  /// Empty if the driver does not say.
  std::string pci_address;
};

std::vector<DeviceDescription> describe_devices();

}  // namespace wattbench
