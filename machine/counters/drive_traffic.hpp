#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "base/os/sysfs.hpp"

namespace wattbench {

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
  [[nodiscard]] double read_bytes() const { return total_of(&Counts::read_bytes); }
  [[nodiscard]] double written_bytes() const { return total_of(&Counts::written_bytes); }
  /// The most that the drives that have been read, and their controllers, are expected to cache.
  [[nodiscard]] std::uint64_t cache_bytes() const;

 private:
  struct Counts {
    double read_bytes = 0;
    double written_bytes = 0;
  };
  /// The key is the drive's folder under /sys/devices.
  using CountsByDrive = std::map<std::filesystem::path, Counts>;

  [[nodiscard]] CountsByDrive counts_since(const CountsByDrive& earlier) const;
  [[nodiscard]] double total_of(double Counts::* direction) const;

  std::filesystem::path sysfs_;
  CountsByDrive at_start_;
};

}  // namespace wattbench
