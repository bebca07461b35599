#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "machine/sensors/energy_meter.hpp"

// The processor's own energy counters, as the kernel lists them in /sys/class/powercap.
namespace wattbench {

constexpr const char* rapl_driver_advice = "on Intel or AMD hardware try `sudo modprobe intel_rapl_msr`";
constexpr const char* rapl_grant_advice =
    "grant RAPL once, to you and the service: run `sudo wattbench-grant-rapl $USER` (in the source tree it "
    "is "
    "in scripts/) and log in again";

struct RaplZone {
  std::filesystem::path folder;
  /// This is a name such as "package-0", "core", "dram" or "psys".
  std::string name;
  /// The name of the top-level zone that this one is listed under, or else its own.
  std::string top_name;
  bool is_top = false;

  [[nodiscard]] bool is_package() const { return name.starts_with("package"); }
  /// Memory is not part of the package that it is listed under.
  [[nodiscard]] bool is_memory() const { return name == "dram"; }
  [[nodiscard]] EnergyMeter meter() const;
};

/// The folder of every zone, without reading any counter.
std::vector<std::filesystem::path> rapl_folders();

/// The zones, without those that only repeat another die's counter.
std::vector<RaplZone> rapl_zones();

/// Whether the processor is of AMD's design, as Hygon's are too.
bool is_amd_processor();

}  // namespace wattbench
