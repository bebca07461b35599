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
  /// The number of cards, which is zero if there is no driver.
  static unsigned count();

  /// These open a card by NVML's own index or by PCI address, and throw InputError if they cannot.
  explicit NvmlDevice(unsigned index);
  explicit NvmlDevice(const std::string& address);

  [[nodiscard]] std::string name() const;
  /// The card's PCI address, or an empty string if the driver does not say.
  [[nodiscard]] std::string address() const;
  /// Throws Failure.
  [[nodiscard]] double average_w() const;
  /// The methods from here on return nothing if the card or the driver lacks the value.
  [[nodiscard]] std::optional<double> instant_w() const;
  [[nodiscard]] std::optional<double> temperature_c() const;
  [[nodiscard]] std::optional<double> clock_hz() const;
  /// Whether the clock is held down by heat or power. A card that slows down when idle does not count.
  [[nodiscard]] std::optional<bool> is_throttled() const;

 private:
  void* handle_ = nullptr;
};

}  // namespace wattbench
