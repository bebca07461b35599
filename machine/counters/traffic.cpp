#include "machine/counters/traffic.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/text/text.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {
namespace {

// The kernel does not report the size of a cache, so these are generous values for each kind of hardware.
constexpr std::uint64_t hard_disk_cache_bytes = 512ULL << 20U;
constexpr std::uint64_t raid_controller_cache_bytes = 8ULL << 30U;

bool is_behind_raid_controller(const std::filesystem::path& drive) {
  constexpr std::array<std::string_view, 6> drivers{"megaraid_sas", "mpi3mr",  "hpsa",
                                                    "smartpqi",     "aacraid", "arcmsr"};
  for (std::filesystem::path device = drive; device.has_relative_path(); device = device.parent_path()) {
    std::error_code has_no_driver;
    if (std::ranges::count(
            drivers, std::filesystem::read_symlink(device / "driver", has_no_driver).filename().string()) >
        0) {
      return true;
    }
  }
  return false;
}

/// Virtual disks and USB sticks also claim to rotate, since the kernel assumes that of any drive that does
/// not say.
bool is_hard_disk(const std::filesystem::path& drive) {
  constexpr std::array<std::string_view, 5> hypervisors{"QEMU", "VMware", "VBOX", "Virtual", "Google"};
  const std::string product =
      attribute_text(drive / "device/vendor") + attribute_text(drive / "device/model");
  return drive.filename().string().starts_with("sd") && attribute_text(drive / "queue/rotational") == "1" &&
         attribute_text(drive / "removable") != "1" &&
         std::ranges::none_of(hypervisors,
                              [&](std::string_view name) { return product.find(name) != std::string::npos; });
}

/// Some drivers refresh their counters only every two seconds. After this long they show at least half.
constexpr Seconds least_time_to_count = 4s;
/// Interfaces that counted less than this share of the traffic did not carry it.
constexpr double least_carried_share = 0.25;

}  // namespace

bool is_local_drive(const std::filesystem::path& drive) {
  // These mark stacked and memory devices and NVMe over fabrics, then iSCSI, then Ceph.
  constexpr std::array<std::string_view, 3> elsewhere{"/devices/virtual/", "/session", "/rbd/"};
  return std::ranges::none_of(
      elsewhere, [&](std::string_view mark) { return drive.string().find(mark) != std::string::npos; });
}

bool is_physical_nic(const std::filesystem::path& link) {
  std::error_code hidden;
  return std::filesystem::exists(link / "device", hidden);
}

std::optional<DriveCounts> drive_counts_in(std::string_view stat) {
  constexpr double sector_bytes = 512;
  // The columns are the requests, merged requests, sectors and milliseconds of reads, and then of writes.
  std::array<double, 7> columns{};
  for (double& column : columns) {
    const auto count = take_count(stat);
    if (!count) {
      return std::nullopt;
    }
    column = *count;
  }
  return DriveCounts{columns[2] * sector_bytes, columns[6] * sector_bytes, columns[0] + columns[4]};
}

DriveTraffic::DriveTraffic(std::filesystem::path sysfs)
    : sysfs_(std::move(sysfs)), at_start_(counts_since({})) {}

DriveTraffic::CountsByDrive DriveTraffic::counts_since(const CountsByDrive& earlier) const {
  CountsByDrive counts;
  for (const std::filesystem::path& link : entries_of(sysfs_ / "block")) {
    std::error_code unplugged;
    const std::filesystem::path drive = std::filesystem::canonical(link, unplugged);
    if (unplugged || !is_local_drive(drive)) {
      continue;
    }
    const DriveCounts now = drive_counts_in(attribute_text(drive / "stat")).value_or(DriveCounts{});
    const DriveCounts before = earlier.contains(drive) ? earlier.at(drive) : DriveCounts{};
    counts[drive] = {now.read_bytes - before.read_bytes, now.written_bytes - before.written_bytes,
                     now.requests - before.requests};
  }
  return counts;
}

bool DriveTraffic::counts_every_drive() const {
  const auto has_counted = [](const std::filesystem::path& device) {
    return attribute_text(device / "stat").find_first_of("123456789") != std::string::npos;
  };
  return std::ranges::any_of(entries_of(sysfs_ / "block"), has_counted) &&
         std::ranges::none_of(at_start_, [](const auto& drive) {
           return attribute_text(drive.first / "queue/iostats") == "0";
         });
}

double DriveTraffic::total_of(double DriveCounts::* direction) const {
  double bytes = 0;
  for (const auto& [drive, counts] : counts_since(at_start_)) {
    bytes += counts.*direction;
  }
  return bytes;
}

std::uint64_t DriveTraffic::cache_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [drive, counts] : counts_since(at_start_)) {
    if (counts.read_bytes <= 0) {
      continue;
    }
    if (is_behind_raid_controller(drive)) {
      return raid_controller_cache_bytes;
    }
    bytes += is_hard_disk(drive) ? hard_disk_cache_bytes : 0;
  }
  return bytes;
}

NicTraffic::NicTraffic(std::filesystem::path sysfs) : sysfs_(std::move(sysfs)), at_start_(count()) {}

NicTraffic::Counts NicTraffic::count() const {
  Counts counts;
  for (const std::filesystem::path& link : entries_of(sysfs_ / "class/net")) {
    const double bytes = attribute_number(link / "statistics/tx_bytes").value_or(0) +
                         attribute_number(link / "statistics/rx_bytes").value_or(0);
    if (is_physical_nic(link)) {
      counts.nic_bytes = counts.nic_bytes.value_or(0) + bytes;
    } else if (std::error_code hidden; std::filesystem::exists(link / "bridge", hidden)) {
      counts.bridge_bytes += bytes;
    }
  }
  return counts;
}

bool NicTraffic::has_bypassed_nics(double bytes, Seconds elapsed) const {
  const Counts now = count();
  const double least_bytes = least_carried_share * bytes;
  return elapsed >= least_time_to_count && now.nic_bytes && at_start_.nic_bytes &&
         *now.nic_bytes - *at_start_.nic_bytes < least_bytes &&
         now.bridge_bytes - at_start_.bridge_bytes > least_bytes;
}

}  // namespace wattbench
