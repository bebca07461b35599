#include "analysis/power-model/gpu_shares.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace wattbench {
namespace {

/// This holds 50 of the driver's samples, which give a share of one half to within about 7 points.
constexpr Seconds gpu_smoothing_time = 10s;
/// A process has stopped using the card once it has missed this much of the time that its share would have
/// given it. That is six samples, which chance alone takes from it less than once in 400 times.
constexpr Seconds most_missed_gpu_time = 1200ms;
/// A card's power is steady if it keeps within this share of its mean for this long.
constexpr double steady_gpu_spread = 0.1;
constexpr Seconds steady_gpu_time = 4s;
/// The driver may take this long to credit a newcomer whose work already shows in the power.
constexpr Seconds longest_unseen_arrival = 3s;
/// On a card that is busier than this, a newcomer takes time from the process that was there.
constexpr double saturated_busy_share = 0.9;
/// A rise in power or in busy time is the newcomers' only if it is within this factor of their share of the
/// time.
constexpr double most_share_mismatch = 4;

}  // namespace

std::map<int, double> GpuShares::after(const GpuInterval& interval) {
  remember(interval);
  for (const auto& [process, share] : time_shares()) {
    if (share * users_.at(process).silent > most_missed_gpu_time) {
      forget(process);
    }
  }
  std::map<int, double> shares = time_shares();
  std::erase_if(users_, [&](const auto& user) { return !shares.contains(user.first); });
  review_incumbent(shares);
  if (!incumbent_ || shares.size() < 2) {
    return shares;
  }
  const double newcomers_time = 1 - shares.at(incumbent_->process);
  const double newcomers_power = std::max(0.0, 1 - incumbent_->watts / interval.work_w);
  // A desktop that draws a few frames must not be charged when another program begins to work harder.
  const bool is_rise_too_large = newcomers_power > most_share_mismatch * newcomers_time;
  // A process that adds no busy time was there all along, and the driver had not credited it.
  const bool were_there_before = interval.busy_share - incumbent_->busy_share <
                                 newcomers_time * interval.busy_share / most_share_mismatch;
  if (!is_rise_too_large && !were_there_before) {
    for (auto& [process, share] : shares) {
      share = process == incumbent_->process ? 1 - newcomers_power : share * newcomers_power / newcomers_time;
    }
  }
  return shares;
}

void GpuShares::forget(int process) {
  users_.erase(process);
  for (GpuInterval& interval : recent_) {
    interval.busy_share_by_process.erase(process);
  }
}

void GpuShares::remember(const GpuInterval& interval) {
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

std::map<int, double> GpuShares::time_shares() const {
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

std::optional<double> GpuShares::steady_w() const {
  std::vector<double> watts;
  Seconds length{};
  double joules = 0;
  for (auto interval = recent_.rbegin();
       interval != recent_.rend() && (length < steady_gpu_time || watts.size() < 2); ++interval) {
    watts.push_back(interval->work_w);
    length += interval->length;
    joules += interval->work_w * interval->length.count();
  }
  const double mean_w = joules / length.count();
  const auto is_near = [mean_w](double each) { return std::abs(each - mean_w) < steady_gpu_spread * mean_w; };
  return length >= steady_gpu_time && watts.size() >= 2 && std::ranges::all_of(watts, is_near)
             ? std::optional(mean_w)
             : std::nullopt;
}

void GpuShares::review_incumbent(const std::map<int, double>& time_shares) {
  const GpuInterval& latest = recent_.back();
  const std::optional<double> steady = steady_w();
  if (time_shares.size() == 1 && steady && !(incumbent_ && incumbent_->joint_w)) {
    incumbent_ =
        Incumbent{.process = time_shares.begin()->first, .watts = *steady, .busy_share = latest.busy_share};
  }
  if (!incumbent_) {
    return;
  }
  if (time_shares.size() == 1 && !steady) {
    incumbent_->unsteady += latest.length;
  }
  if (steady && !incumbent_->joint_w && *steady > (1 + steady_gpu_spread) * incumbent_->watts) {
    incumbent_->joint_w = steady;
  }
  // Once the joint power moves, there is no telling which process changed.
  const bool has_moved =
      incumbent_->joint_w && std::abs(latest.work_w / *incumbent_->joint_w - 1) > 2 * steady_gpu_spread;
  if (has_moved || !time_shares.contains(incumbent_->process) ||
      incumbent_->unsteady > longest_unseen_arrival || latest.busy_share > saturated_busy_share ||
      latest.work_w < (1 - steady_gpu_spread) * incumbent_->watts) {
    incumbent_.reset();
  }
}

}  // namespace wattbench
