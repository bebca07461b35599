#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

#include "base/os/sysfs.hpp"
#include "base/text/time.hpp"

namespace wattbench {

/// Whether a folder under /sys/devices is that of a drive in this machine.
bool is_local_drive(const std::filesystem::path& drive);
/// Whether an entry of /sys/class/net is hardware, as opposed to a bridge, a tunnel or the like.
bool is_physical_nic(const std::filesystem::path& link);

struct DriveCounts {
  double read_bytes = 0;
  double written_bytes = 0;
  /// The reads and writes that have been completed.
  double requests = 0;
};

/// Parses the file `stat` of a drive.
std::optional<DriveCounts> drive_counts_in(std::string_view stat);

/// The kernel's count of the bytes that this machine's own drives transfer, from the moment of construction.
///
/// Only hardware is counted. Traffic through LVM, dm-crypt, md, btrfs or an overlay ends at a drive and so is
/// included. Memory, zram and network storage are not.
class DriveTraffic {
 public:
  explicit DriveTraffic(std::filesystem::path sysfs = sysfs_root());

  /// False if a drive's traffic could go uncounted, because a sandbox hides the counters or they are turned
  /// off.
  [[nodiscard]] bool counts_every_drive() const;
  [[nodiscard]] double read_bytes() const { return total_of(&DriveCounts::read_bytes); }
  [[nodiscard]] double written_bytes() const { return total_of(&DriveCounts::written_bytes); }
  /// The most that the drives that have been read, and their controllers, are expected to cache.
  [[nodiscard]] std::uint64_t cache_bytes() const;

 private:
  /// The key is the drive's folder under /sys/devices.
  using CountsByDrive = std::map<std::filesystem::path, DriveCounts>;

  [[nodiscard]] CountsByDrive counts_since(const CountsByDrive& earlier) const;
  [[nodiscard]] double total_of(double DriveCounts::* direction) const;

  std::filesystem::path sysfs_;
  CountsByDrive at_start_;
};

/// The kernel's count of the traffic on this machine's network interfaces, from the moment of construction.
class NicTraffic {
 public:
  explicit NicTraffic(std::filesystem::path sysfs = sysfs_root());

  /// Whether that much traffic went over a bridge and through no NIC, as it does to a container or a virtual
  /// machine on this machine. False wherever the counters cannot tell, as inside a container.
  [[nodiscard]] bool has_bypassed_nics(double bytes, Seconds elapsed) const;

 private:
  /// Bytes in both directions.
  struct Counts {
    /// The NICs' byte count is empty if no NIC is visible.
    std::optional<double> nic_bytes;
    double bridge_bytes = 0;
  };

  [[nodiscard]] Counts count() const;

  std::filesystem::path sysfs_;
  Counts at_start_;
};

}  // namespace wattbench
