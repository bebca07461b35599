#include "machine/machine_probe.hpp"

#include <algorithm>
#include <ctime>

#include "base/os/process_stat.hpp"
#include "base/os/sysfs.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "machine/sensors/hardware.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

void raise_to(std::optional<double>& highest, std::optional<double> value, double factor = 1) {
  highest = value ? std::max(highest, std::optional(*value * factor)) : highest;
}

std::vector<fs::path> cores() { return entries_of(sysfs_root() / "devices/system/cpu"); }

/// Intel's processors count the times that they have held back for heat.
std::optional<double> throttle_count() {
  std::optional<double> total;
  for (const fs::path& core : cores()) {
    for (const char* counter :
         {"thermal_throttle/core_throttle_count", "thermal_throttle/package_throttle_count"}) {
      if (const auto count = attribute_number(core / counter)) {
        total = total.value_or(0) + *count;
      }
    }
  }
  return total;
}

std::optional<double> processor_temperature_c() {
  std::optional<double> hottest_c;
  for (const fs::path& chip : devices_of("hwmon")) {
    if (is_processor_chip(chip)) {
      raise_to(hottest_c, attribute_number(chip / "temp1_input"), 1e-3);
    }
  }
  for (const fs::path& zone : hottest_c ? std::vector<fs::path>{} : devices_of("thermal")) {
    if (!is_disturbed_by_reading(zone)) {
      raise_to(hottest_c, attribute_number(zone / "temp"), 1e-3);
    }
  }
  return hottest_c;
}

Seconds others_cpu_time() {
  return machine_cpu_time() - Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

/// A card that /sys does not list may still be NVIDIA's, as in a container.
bool may_ask_nvml_about(const std::string& address) {
  return std::ranges::none_of(graphics_cards(), [&](const GraphicsCard& card) {
    return card.pci_address == address &&
           (card.is_asleep || (!card.driver.empty() && card.driver != nvidia_driver));
  });
}

}  // namespace

MachineProbe::MachineProbe(const std::vector<std::string>& cards) {
  for (const std::string& address : cards) {
    try {
      if (!address.empty() && may_ask_nvml_about(address)) {
        gpus_.try_emplace(address, address);
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): NVML does not know this card
    }
  }
}

void MachineProbe::begin() {
  throttles_before_ = throttle_count();
  others_before_ = others_cpu_time();
  began_ = BootClock::now();
}

Surroundings MachineProbe::since_begin() const {
  Surroundings found{
      .other_cores = std::max(0.0, (others_cpu_time() - others_before_) / (BootClock::now() - began_)),
      .temperature_c = processor_temperature_c()};
  // Idle cores slow down by choice, so only the quickest says what the processor allows.
  for (const fs::path& core : cores()) {
    raise_to(found.clock_hz, attribute_number(core / "cpufreq/scaling_cur_freq"), 1e3);
  }
  if (throttles_before_) {
    found.throttled = throttle_count() > throttles_before_ ? 1 : 0;
  }
  // A Raspberry Pi's firmware gives its present state in the last hexadecimal digit.
  if (const std::string flags =
          attribute_text(sysfs_root() / "devices/platform/soc/soc:firmware/get_throttled");
      !flags.empty()) {
    raise_to(found.throttled, flags.back() != '0' ? 1 : 0);
  }
  for (const auto& [address, gpu] : gpus_) {
    if (!may_ask_nvml_about(address)) {
      continue;
    }
    raise_to(found.gpu_temperature_c, gpu.temperature_c());
    raise_to(found.gpu_clock_hz, gpu.clock_hz());
    raise_to(found.throttled, gpu.is_throttled());
  }
  return found;
}

}  // namespace wattbench
