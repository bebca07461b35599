#include "machine/counters/nic_traffic.hpp"

#include <utility>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Some drivers refresh their counters only every two seconds. After this long they show at least half.
constexpr Seconds least_time_to_count = 4s;
/// Interfaces that counted less than this share of the traffic did not carry it.
constexpr double least_carried_share = 0.25;

}  // namespace

NicTraffic::NicTraffic(std::filesystem::path sysfs) : sysfs_(std::move(sysfs)), at_start_(count()) {}

NicTraffic::Counts NicTraffic::count() const {
  Counts counts;
  for (const std::filesystem::path& link : entries_of(sysfs_ / "class/net")) {
    const double bytes = number_in(link / "statistics/tx_bytes").value_or(0) +
                         number_in(link / "statistics/rx_bytes").value_or(0);
    if (std::error_code hidden; std::filesystem::exists(link / "device", hidden)) {
      counts.nic_bytes = counts.nic_bytes.value_or(0) + bytes;
    } else if (std::filesystem::exists(link / "bridge", hidden)) {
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
