#include "machine/hazards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"
#include "domain/meter/source_info.hpp"
#include "machine/sensors/hardware.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

constexpr double critical_headroom_c = 5;
/// An unconnected input wanders by less than this.
constexpr double least_rise_c = 5;
constexpr double least_battery_percent = 15;

/// The other file of a pair, as temp1_input is to temp1_crit.
fs::path sibling(const fs::path& file, std::string_view new_ending) {
  const std::string name = file.filename();
  return file.parent_path() / name.substr(0, name.rfind('_') + 1).append(new_ending);
}

double celsius_in(const fs::path& file) { return attribute_number(file).value_or(0) / 1000; }

std::optional<std::string> too_hot(const std::string& sensor, double current_c, double critical_c) {
  // Sensors without a limit report zero or nonsense for it.
  if (critical_c < 40 || critical_c > 200 || current_c < critical_c - critical_headroom_c) {
    return std::nullopt;
  }
  return fmt::format("the temperature of {} is {:.0f} C, near its critical {:.0f} C", sensor, current_c,
                     critical_c);
}

/// A board's input with no thermistor on it rests at an arbitrary value, which loads do not raise.
bool has_risen(double first_c, double current_c, double critical_c) {
  return current_c >= first_c + least_rise_c || (first_c < critical_c && current_c >= critical_c);
}

std::optional<std::string> hot_zone(const fs::path& zone) {
  for (const fs::path& file : entries_of(zone)) {
    if (file.filename().string().starts_with("trip_point_") && file.string().ends_with("_type") &&
        attribute_text(file) == "critical" && !is_disturbed_by_reading(zone)) {
      return too_hot(attribute_text(zone / "type"), celsius_in(zone / "temp"),
                     celsius_in(sibling(file, "temp")));
    }
  }
  return std::nullopt;
}

/// A battery's capacity in microwatt-hours, if its gauge gives that.
std::optional<double> full_energy_of(const fs::path& battery) {
  if (const auto energy_uwh = attribute_number(battery / "energy_full"); energy_uwh > 0) {
    return energy_uwh;
  }
  const double energy_uwh = attribute_number(battery / "charge_full").value_or(0) *
                            attribute_number(battery / "voltage_now").value_or(0) / 1e6;
  return energy_uwh > 0 ? std::optional(energy_uwh) : std::nullopt;
}

/// A laptop with two batteries empties one and then the other, so only their joint charge matters.
std::optional<std::string> low_batteries(std::vector<fs::path> batteries) {
  std::erase_if(batteries, [](const fs::path& supply) {
    return !is_system_battery(supply) || attribute_text(supply / "present") == "0" ||
           !attribute_number(supply / "capacity");
  });
  if (std::ranges::none_of(batteries, [](const fs::path& battery) {
        return attribute_text(battery / "status") == "Discharging";
      })) {
    return std::nullopt;
  }
  const bool are_sizes_known = std::ranges::all_of(
      batteries, [](const fs::path& battery) { return full_energy_of(battery).has_value(); });
  double weighted_percent = 0;
  double total_size = 0;
  for (const fs::path& battery : batteries) {
    const double size = are_sizes_known ? full_energy_of(battery).value_or(1) : 1;
    weighted_percent += size * attribute_number(battery / "capacity").value_or(0);
    total_size += size;
  }
  const double percent = weighted_percent / total_size;
  if (percent > least_battery_percent) {
    return std::nullopt;
  }
  return fmt::format("the {} down to {:.0f} %", batteries.size() > 1 ? "batteries are" : "battery is",
                     percent);
}

}  // namespace

std::optional<std::string> HazardCheck::hot_chip(const fs::path& chip) {
  // Drives have power states that the kernel does not show. Like GPUs, they throttle themselves.
  const std::string name = attribute_text(chip / "name");
  if (name == "nvme" || name == "drivetemp" || is_disturbed_by_reading(chip)) {
    return std::nullopt;
  }
  for (const fs::path& file : entries_of(chip)) {
    if (!file.filename().string().starts_with("temp") || !file.string().ends_with("_crit") ||
        attribute_text(sibling(file, "fault")) == "1") {
      continue;
    }
    const double current_c = celsius_in(sibling(file, "input"));
    const double critical_c = celsius_in(file);
    const double first_c = first_c_.try_emplace(file, current_c).first->second;
    const bool is_on_die = is_processor_chip(chip) || is_compute_driver(name);
    if (auto hazard = too_hot(name, current_c, critical_c);
        hazard && (is_on_die || has_risen(first_c, current_c, critical_c))) {
      return hazard;
    }
  }
  return std::nullopt;
}

std::optional<std::string> HazardCheck::find() {
  for (const fs::path& zone : entries_of(sysfs_ / "class/thermal")) {
    if (auto hazard = hot_zone(zone)) {
      return hazard;
    }
  }
  for (const fs::path& chip : entries_of(sysfs_ / "class/hwmon")) {
    if (auto hazard = hot_chip(chip)) {
      return hazard;
    }
  }
  return low_batteries(entries_of(sysfs_ / "class/power_supply"));
}

std::optional<std::string> find_hazard(const fs::path& sysfs) { return HazardCheck(sysfs).find(); }

}  // namespace wattbench
