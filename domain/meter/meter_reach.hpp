#pragma once

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace wattbench {

/// The processors whose power a channel takes in. `machine` is for a meter at the wall, a battery, and any
/// sensor that is not known to be tied to a processor. `cpu_and_gpu` is for a chip that holds both.
enum class MeterScope : std::uint8_t { machine, cpu, gpu, cpu_and_gpu };

constexpr auto names_of(MeterScope /*tag*/) { return std::array{"machine", "cpu", "gpu", "cpu and gpu"}; }

/// Whether a kernel driver is that of a GPU which can compute, and not of a server's console adapter.
inline bool is_compute_driver(std::string_view driver) {
  constexpr std::array<std::string_view, 6> drivers{"nvidia", "nouveau", "amdgpu", "radeon", "i915", "xe"};
  return std::ranges::count(drivers, driver) > 0;
}

/// Which work a channel's readings can speak for.
struct MeterReach {
  MeterScope scope = MeterScope::machine;
  /// The PCI address of the one GPU in its scope. Empty if that is not known.
  std::string card;

  [[nodiscard]] bool sees_cpu() const { return scope != MeterScope::gpu; }
  [[nodiscard]] bool is_tied_to_a_card() const {
    return scope == MeterScope::gpu || scope == MeterScope::cpu_and_gpu;
  }
  /// Where either PCI address is unknown, a card's sensor is taken to see only a machine's sole GPU.
  [[nodiscard]] bool sees_gpu(const std::string& address, bool is_only_gpu) const {
    if (!is_tied_to_a_card()) {
      return scope == MeterScope::machine;
    }
    return card.empty() || address.empty() ? is_only_gpu : card == address;
  }
};

/// A PCI address as the kernel writes it, such as "0000:01:00.0". OpenCL, NVML and /sys each number the GPUs
/// in an order of their own, so this address is what identifies a card.
inline std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace wattbench
