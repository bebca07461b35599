#pragma once

#include <filesystem>
#include <optional>

#include "base/os/sysfs.hpp"
#include "base/text/time.hpp"

namespace wattbench {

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
    /// Nothing if no NIC is visible.
    std::optional<double> nic_bytes;
    double bridge_bytes = 0;
  };

  [[nodiscard]] Counts count() const;

  std::filesystem::path sysfs_;
  Counts at_start_;
};

}  // namespace wattbench
