#include "analysis/power-model/gpu_time_shares.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// This holds 50 of the driver's samples, which give a share of one half to within about 7 points.
constexpr Seconds gpu_smoothing_time = 10s;
/// A process has stopped using the card once it has missed this much of the time that its share would have
/// given it. That is six samples, which chance alone takes from it less than once in 400 times.
constexpr Seconds most_missed_gpu_time = 1200ms;

}  // namespace

std::map<int, double> GpuTimeShares::after(const GpuInterval& interval) {
  remember(interval);
  for (const auto& [process, share] : time_shares()) {
    if (share * users_.at(process).silent > most_missed_gpu_time) {
      forget(process);
    }
  }
  std::map<int, double> shares = time_shares();
  std::erase_if(users_, [&](const auto& user) { return !shares.contains(user.first); });
  return shares;
}

void GpuTimeShares::forget(int process) {
  users_.erase(process);
  for (GpuInterval& interval : recent_) {
    interval.busy_share_by_process.erase(process);
  }
}

void GpuTimeShares::remember(const GpuInterval& interval) {
  recent_.push_back(interval);
  std::erase_if(recent_.back().busy_share_by_process, [](const auto& entry) { return entry.second <= 0; });
  const std::map<int, double>& credited = recent_.back().busy_share_by_process;
  for (const auto& [process, share] : credited) {
    users_[process].silent = 0s;
  }
  for (auto& [process, user] : users_) {
    user.known += interval.length;
    user.silent += credited.empty() || credited.contains(process) ? Seconds(0) : interval.length;
  }
  Seconds length{};
  for (const GpuInterval& each : recent_) {
    length += each.length;
  }
  while (length - recent_.front().length >= gpu_smoothing_time) {
    length -= recent_.front().length;
    recent_.pop_front();
  }
}

std::map<int, double> GpuTimeShares::time_shares() const {
  std::map<int, double> shares;
  Seconds length{};
  for (const GpuInterval& interval : recent_) {
    length += interval.length;
    for (const auto& [process, share] : interval.busy_share_by_process) {
      shares[process] += share * interval.length.count();
    }
  }
  double sum = 0;
  for (auto& [process, share] : shares) {
    // A newcomer's mean is over the time since it came.
    share /= std::min(length, users_.at(process).known).count();
    sum += share;
  }
  for (auto& [process, share] : shares) {
    share /= sum;
  }
  return shares;
}

}  // namespace wattbench
