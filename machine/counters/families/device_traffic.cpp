#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"
#include "machine/counters/families/family.hpp"
#include "machine/counters/traffic.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {
namespace {

/// Each kind of device counts its bytes in, its bytes out, and its requests or packets.
using TrafficTotals = std::array<double, 3>;

struct TrafficKind {
  const char* component;
  std::array<const char*, 3> quantities;
  /// Whether an entry of the kind's folder in /sys is hardware whose traffic the kernel counts.
  bool (*is_counted)(const std::filesystem::path& device);
  std::vector<const char*> files;
  std::optional<TrafficTotals> (*totals_in)(std::vector<KernelFile>& files);
  MissingCounters if_none;
};

/// Turns the running totals of the devices in one folder of /sys into rates.
class DeviceTrafficCounters final : public CounterFamily {
 public:
  DeviceTrafficCounters(std::filesystem::path folder, TrafficKind kind)
      : folder_(std::move(folder)), kind_(std::move(kind)) {
    list_devices();
    if (std::ranges::none_of(devices_, [](const auto& entry) { return entry.second.totals.has_value(); })) {
      note_missing(kind_.if_none);
    }
  }

  void read(Seconds elapsed, CounterValues& values) override {
    for (auto& [name, device] : devices_) {
      if (device.files.empty()) {
        continue;
      }
      const auto before = std::exchange(device.totals, kind_.totals_in(device.files));
      for (std::size_t index = 0; before && device.totals && index < before->size(); ++index) {
        // A total that has fallen was either reset or has wrapped, so its rise is unknown.
        if (const double rise = device.totals->at(index) - before->at(index); rise >= 0) {
          values[counter_name(kind_.component, name, kind_.quantities.at(index))] = rise / elapsed.count();
        }
      }
    }
    since_listing_ += elapsed;
    if (since_listing_ >= listing_interval) {
      list_devices();
    }
  }

 private:
  /// Listing a folder costs more than reading all its counters.
  static constexpr Seconds listing_interval = 10s;

  struct Device {
    /// A device that is not counted has no files.
    std::vector<KernelFile> files;
    std::optional<TrafficTotals> totals;
  };

  void list_devices() {
    since_listing_ = {};
    std::map<std::string, Device> earlier = std::exchange(devices_, {});
    for (const std::filesystem::path& entry : entries_of(folder_)) {
      if (auto known = earlier.extract(entry.filename().string())) {
        devices_.insert(std::move(known));
      } else if (Device& device = devices_[entry.filename().string()]; kind_.is_counted(entry)) {
        for (const char* file : kind_.files) {
          device.files.emplace_back(entry / file);
        }
        device.totals = kind_.totals_in(device.files);
      }
    }
  }

  std::filesystem::path folder_;
  TrafficKind kind_;
  std::map<std::string, Device> devices_;
  Seconds since_listing_{};
};

bool is_counted_drive(const std::filesystem::path& link) {
  std::error_code unplugged;
  const std::filesystem::path drive = std::filesystem::canonical(link, unplugged);
  return !unplugged && is_local_drive(drive) && attribute_text(drive / "queue/iostats") != "0";
}

std::optional<TrafficTotals> drive_totals_in(std::vector<KernelFile>& files) {
  const auto counts = drive_counts_in(files.front().text());
  return counts ? std::optional(TrafficTotals{counts->read_bytes, counts->written_bytes, counts->requests})
                : std::nullopt;
}

std::optional<TrafficTotals> nic_totals_in(std::vector<KernelFile>& files) {
  TrafficTotals totals{};
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto count = files[index].number();
    if (!count) {
      return std::nullopt;
    }
    // The last total sums the packets of both directions.
    totals.at(std::min(index, totals.size() - 1)) += *count;
  }
  return totals;
}

}  // namespace

std::unique_ptr<CounterFamily> disk_counters(const std::filesystem::path& sysfs) {
  return std::make_unique<DeviceTrafficCounters>(
      sysfs / "block", TrafficKind{"disk",
                                   {"read_bytes_per_s", "written_bytes_per_s", "requests_per_s"},
                                   is_counted_drive,
                                   {"stat"},
                                   drive_totals_in,
                                   {"disks", "/sys shows no local drive whose traffic the kernel counts",
                                    "A power model gives the disks' watts no row of their own."}});
}

std::unique_ptr<CounterFamily> network_counters(const std::filesystem::path& sysfs) {
  return std::make_unique<DeviceTrafficCounters>(
      sysfs / "class/net",
      TrafficKind{
          "net",
          {"received_bytes_per_s", "sent_bytes_per_s", "packets_per_s"},
          is_physical_nic,
          {"statistics/rx_bytes", "statistics/tx_bytes", "statistics/rx_packets", "statistics/tx_packets"},
          nic_totals_in,
          {"network interfaces", "/sys shows no physical interface, as in most containers",
           "A power model gives the network's watts no row of their own.",
           "in a container, use the host's network"}});
}

}  // namespace wattbench
