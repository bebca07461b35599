#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wattbench {

/// The kernel driver of the cards that NVML can read.
constexpr std::string_view nvidia_driver = "nvidia";

/// One NVIDIA GPU, through the driver's management library. That is loaded at run time, so wattbench also
/// runs where there is none. Only queries are made.
class NvmlDevice {
 public:
  /// Zero where there is no driver.
  static unsigned count();

  /// By NVML's own index, or by PCI address. Both throw InputError.
  explicit NvmlDevice(unsigned index);
  explicit NvmlDevice(const std::string& address);

  [[nodiscard]] std::string name() const;
  /// Empty if the driver does not say.
  [[nodiscard]] std::string address() const;
  /// Throws Failure.
  [[nodiscard]] double average_w() const;
  /// Nothing on a card or driver that lacks them.
  [[nodiscard]] std::optional<double> instant_w() const;
  [[nodiscard]] std::optional<double> temperature_c() const;
  [[nodiscard]] std::optional<double> clock_hz() const;
  /// For heat or power, and not for want of work.
  [[nodiscard]] std::optional<bool> is_throttled() const;

 private:
  void* handle_ = nullptr;
};

}  // namespace wattbench
