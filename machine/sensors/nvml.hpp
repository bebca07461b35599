#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/time.hpp"
#include "machine/sensors/nvml_abi.hpp"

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
  [[nodiscard]] std::optional<nvml::Utilisation> utilisation() const;
  /// Whether the card is in the state that a program's open context puts it in, even if it has no work.
  [[nodiscard]] std::optional<bool> is_held_awake() const;
  [[nodiscard]] bool has_gpm() const;
  /// Gives the ids of the processes that hold the card open for computing, whether or not they use it.
  [[nodiscard]] std::vector<int> compute_processes() const;
  /// Gives the processes that have used the card since a timestamp of an earlier answer. With zero, the
  /// answer covers the last ten seconds or so.
  [[nodiscard]] std::vector<nvml::ProcessUtilisation> process_utilisation(unsigned long long after_us) const;

 private:
  friend class NvmlGpm;

  void* handle_ = nullptr;
};

/// The metrics of NVIDIA's GPU Performance Monitoring, which are exact means between two samples.
class NvmlGpm {
 public:
  /// NVML refreshes its counts this often, so two samples must lie further apart.
  static constexpr Nanoseconds least_interval = 110ms;

  explicit NvmlGpm(const NvmlDevice& device);

  /// Takes a sample, and returns the means since the previous one of the metrics that the card gives.
  std::map<nvml::GpmMetricId, double> means(std::span<const nvml::GpmMetricId> ids);

 private:
  using SampleBuffer = std::unique_ptr<void, void (*)(void*)>;

  static SampleBuffer allocate_sample();

  void* device_;
  SampleBuffer earlier_ = allocate_sample();
  SampleBuffer later_ = allocate_sample();
  bool has_sample_ = false;
};

}  // namespace wattbench
