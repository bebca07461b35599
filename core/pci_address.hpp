#pragma once

#include <fmt/core.h>

#include <string>

namespace wattbench {

/// A PCI address as the kernel writes it, such as "0000:01:00.0". OpenCL, NVML and /sys each number the GPUs
/// in an order of their own, so this address is what identifies a card.
inline std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace wattbench
