#include "machine/description.hpp"

#include <sys/utsname.h>
#include <systemd/sd-hwdb.h>
#include <unistd.h>

#include <memory>

#include "base/os/sysfs.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "machine/counters/counted_cards.hpp"
#include "machine/opencl_devices.hpp"
#include "machine/sensors/hardware.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

Json field_in(const char* file, std::string_view key) {
  auto value = field_of(read_text(file).value_or(""), key);
  if (value) {
    std::erase(*value, '"');
  }
  return or_null(value);
}

bool is_present(const fs::path& file) { return access(file.c_str(), F_OK) == 0; }

Json contents_of(const fs::path& file) {
  const auto text = read_text(file);
  return text ? Json(trim(*text)) : Json(nullptr);
}

/// A board without DMI, such as a Raspberry Pi, names itself in its device tree.
Json product() {
  for (const char* file : {"class/dmi/id/product_name", "firmware/devicetree/base/model"}) {
    if (std::string name = attribute_text(sysfs_root() / file); !name.empty()) {
      std::erase(name, '\0');
      return name;
    }
  }
  return nullptr;
}

/// Partitions, loop devices and volumes have no `device`.
Json disks() {
  constexpr double sector_bytes = 512;
  Json found = Json::array();
  for (const fs::path& disk : devices_of("block")) {
    if (const double sectors = attribute_number(disk / "size").value_or(0);
        sectors > 0 && is_present(disk / "device") && attribute_text(disk / "hidden") != "1") {
      found.push_back({{"name", disk.filename().string()},
                       {"model", attribute_text(disk / "device/model")},
                       {"bytes", static_cast<std::int64_t>(sectors * sector_bytes)},
                       {"external", attribute_text(disk / "removable") == "1" ||
                                        hardware_path_of(disk).string().find("/usb") != std::string::npos}});
    }
  }
  return found;
}

/// The cards that are up or, in a container that sees none, the virtual links.
Json links() {
  Json cards = Json::array();
  Json others = Json::array();
  for (const fs::path& link : devices_of("net")) {
    if (attribute_text(link / "operstate") == "up") {
      const double megabits = attribute_number(link / "speed").value_or(0);
      (is_present(link / "device") ? cards : others)
          .push_back(
              {{"name", link.filename().string()},
               {"bits_per_s", megabits > 0 ? Json(static_cast<std::int64_t>(megabits * 1e6)) : Json(nullptr)},
               {"wireless", is_present(link / "wireless")}});
    }
  }
  return cards.empty() ? others : cards;
}

/// Looks a card up in systemd's hardware database, which may be absent or older than the card.
std::string pci_name(const fs::path& device) {
  sd_hwdb* opened = nullptr;
  sd_hwdb_new(&opened);
  const std::unique_ptr<sd_hwdb, decltype(&sd_hwdb_unref)> names(opened, sd_hwdb_unref);
  const char* model = nullptr;
  if (names && sd_hwdb_get(names.get(), attribute_text(device / "modalias").c_str(), "ID_MODEL_FROM_DATABASE",
                           &model) >= 0) {
    return model;
  }
  return "PCI " + field_of(attribute_text(device / "uevent"), "PCI_ID").value_or(device.filename());
}

/// A sandboxed container can use NVIDIA cards on a PCI bus that it cannot see.
Json gpus_by_nvml() {
  Json found = Json::array();
  for (unsigned index = 0, count = NvmlDevice::count(); index < count; ++index) {
    try {
      const NvmlDevice card(index);
      found.push_back({{"name", card.name()}, {"driver", nvidia_driver}, {"pci_address", card.address()}});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): this user may not use that card
    }
  }
  return found;
}

/// Lists the GPUs from what the kernel noted at boot, because asking a driver would wake the card.
Json gpus() {
  if (entries_of(sysfs_root() / "bus/pci/devices").empty()) {
    return gpus_by_nvml();
  }
  Json found = Json::array();
  for (const GraphicsCard& card : graphics_cards()) {
    found.push_back({{"name", pci_name(card.folder)},
                     {"driver", card.driver.empty() ? Json(nullptr) : Json(card.driver)},
                     {"pci_address", card.pci_address},
                     {"pci_id", or_null(field_of(attribute_text(card.folder / "uevent"), "PCI_ID"))}});
  }
  return found;
}

}  // namespace

std::string describe_machine(const std::map<std::string, std::string>& tool_versions, bool with_gpus) {
  utsname system{};
  uname(&system);
  Json machine{{"wattbench", WATTBENCH_VERSION},
               {"product", product()},
               {"system", field_in("/etc/os-release", "PRETTY_NAME")},
               {"kernel", std::string(system.release)},
               {"architecture", std::string(system.machine)},
               {"cpu", field_in("/proc/cpuinfo", "model name")},
               {"cores", usable_cores()},
               {"threads", sysconf(_SC_NPROCESSORS_ONLN)},
               {"governor", contents_of(sysfs_root() / "devices/system/cpu/cpu0/cpufreq/scaling_governor")},
               {"memory_bytes", std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE)},
               {"disks", disks()},
               {"links", links()},
               {"gpus", gpus()},
               {"gpu_counters", gpu_counter_numbers()},
               {"tools", tool_versions}};
  for (const OpenClDevice& device : with_gpus ? opencl_devices() : std::vector<OpenClDevice>{}) {
    machine["opencl_devices"].push_back({{"name", device.name},
                                         {"driver", device.driver},
                                         {"is_cpu", device.is_cpu},
                                         {"pci_address", device.pci_address}});
  }
  return to_text(machine);
}

}  // namespace wattbench
