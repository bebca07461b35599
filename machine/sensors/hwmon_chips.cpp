#include "machine/sensors/hwmon_chips.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <system_error>

#include "base/os/identity.hpp"
#include "base/os/state_folder.hpp"
#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"
#include "domain/meter/diagnosis.hpp"
#include "machine/sensors/hardware.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

bool is_power_input(const fs::path& file) {
  const std::vector<std::string> parts = split(file.filename().string(), '_');
  const std::string stem = parts[0].substr(0, parts[0].find_first_of("0123456789"));
  return parts.size() == 2 && stem != parts[0] && (stem == "power" || stem == "energy") &&
         (parts[1] == "input" || parts[1] == "average");
}

std::string chip_name_of(const fs::path& folder) {
  return attribute_text(fs::exists(folder / "name") ? folder / "name" : folder / "device/name");
}

/// An INA3221 gives no power, but a current and a voltage for each of three rails. Its fourth current is only
/// their sum. A Jetson labels a rail that is not connected NC.
std::vector<fs::path> rail_currents_of(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const std::string rail : {"1", "2", "3"}) {
    const fs::path current = folder / ("curr" + rail + "_input");
    if (fs::exists(current) && attribute_text(folder / ("in" + rail + "_enable")) != "0" &&
        attribute_text(folder / ("in" + rail + "_label")) != "NC") {
      files.push_back(current);
    }
  }
  return files;
}

/// The ACPI meter keeps its files in its device's folder.
std::vector<fs::path> input_files_of(const fs::path& folder) {
  if (chip_name_of(folder) == "ina3221") {
    return rail_currents_of(folder);
  }
  std::vector<fs::path> files;
  for (const fs::path& parent : {folder, folder / "device"}) {
    std::ranges::copy_if(entries_of(parent), std::back_inserter(files), is_power_input);
  }
  std::ranges::sort(files, {}, &fs::path::filename);
  return files;
}

/// The kernel also lists a battery in hwmon, under the battery's name, and gives its power without a sign.
bool is_battery_chip(const fs::path& folder) {
  return std::ranges::any_of(devices_of("power_supply"), [&](const fs::path& supply) {
    std::string name = supply.filename();
    std::ranges::replace(name, '-', '_');
    return name == chip_name_of(folder) && attribute_text(supply / "type") == "Battery";
  });
}

SourceInfo info_of_chip(const fs::path& folder) {
  if (chip_name_of(folder) == "power_meter") {
    return {MeterScope::system};
  }
  if (!is_compute_driver(chip_name_of(folder))) {
    return {is_processor_chip(folder) ? MeterScope::cpu : MeterScope::part};
  }
  // Only on an APU does amdgpu list the northbridge's voltage, and there its power is the whole chip's.
  const bool is_apu = attribute_text(folder / "in1_label") == "vddnb";
  return {is_apu ? MeterScope::cpu_and_gpu : MeterScope::gpu, hardware_path_of(folder).filename()};
}

/// "hwmon3", or for a GPU "amdgpu.hwmon3".
std::string numbered_name_of(const PowerChip& chip) {
  return (chip.info.is_tied_to_a_card() ? chip.name + "." : "") + chip.folder.filename().string();
}

/// The full name of the chip that had a numbered name when it was first used on this host. Any other name is
/// returned as it is.
std::string pinned_name_of(const std::string& wanted, const std::vector<PowerChip>& chips) {
  if (wanted.find('/') != std::string::npos) {
    return wanted;
  }
  // Hosts may share a home folder.
  const fs::path note = state_folder() / fmt::format("hwmon-{}-{}", this_clock().host, wanted);
  if (std::string pinned = attribute_text(note); !pinned.empty()) {
    return pinned;
  }
  const auto chip = std::ranges::find(chips, wanted, numbered_name_of);
  if (chip == chips.end() || chip->full_name == wanted) {
    return wanted;
  }
  std::error_code shows_when_writing;
  fs::create_directories(note.parent_path(), shows_when_writing);
  if (!(std::ofstream(note) << chip->full_name << '\n' << std::flush)) {
    throw MeterError(fmt::format("the number in hwmon:{} can pass to another chip at each boot, and {} "
                                 "cannot be written to note its chip",
                                 wanted, note.string()),
                     "write hwmon:" + chip->full_name + " instead");
  }
  return chip->full_name;
}

}  // namespace

std::vector<PowerChip> power_chips() {
  std::vector<PowerChip> chips;
  for (const fs::path& folder : devices_of("hwmon")) {
    if (std::vector<fs::path> inputs = input_files_of(folder); !inputs.empty() && !is_battery_chip(folder)) {
      chips.push_back({.folder = folder,
                       .name = chip_name_of(folder),
                       .info = info_of_chip(folder),
                       .inputs = std::move(inputs)});
    }
  }
  for (PowerChip& chip : chips) {
    const bool is_unique = std::ranges::count(chips, chip.name, &PowerChip::name) == 1;
    const std::string location =
        chip.info.is_tied_to_a_card() ? chip.info.device : hardware_path_of(chip.folder).string();
    if (location.empty()) {
      chip.full_name = is_unique ? chip.name : numbered_name_of(chip);
    } else {
      chip.full_name = chip.name + "@" + location;
    }
    chip.shortest_name = is_unique ? chip.name : chip.full_name;
  }
  return chips;
}

PowerChip find_power_chip(const std::string& wanted) {
  const std::vector<PowerChip> chips = power_chips();
  const std::string name = pinned_name_of(wanted, chips);
  std::vector<PowerChip> named;
  std::ranges::copy_if(chips, std::back_inserter(named), [&](const PowerChip& chip) {
    return name.empty() ? !chip.info.is_tied_to_a_card() : chip.name == name || chip.full_name == name;
  });
  if (named.size() == 1) {
    return named.front();
  }
  for (const fs::path& folder : devices_of("hwmon")) {
    if ((chip_name_of(folder) == name || folder.filename() == name) && is_battery_chip(folder)) {
      throw MeterError("hwmon:" + wanted + " is a battery, whose power may be that of charging it",
                       "write battery: instead");
    }
  }
  std::vector<std::string> urls;
  std::ranges::transform(chips, std::back_inserter(urls),
                         [](const PowerChip& chip) { return "hwmon:" + chip.shortest_name; });
  throw MeterError(fmt::format("hwmon:{}{} names {} that measures power", wanted,
                               name == wanted ? "" : fmt::format(", which was first used for {},", name),
                               named.empty() ? "no chip" : "more than one chip"),
                   "this machine has " + (urls.empty() ? "none" : join(urls)));
}

}  // namespace wattbench
