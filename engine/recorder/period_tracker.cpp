#include "engine/recorder/period_tracker.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// The period is the median of this many intervals.
constexpr std::size_t intervals_kept = 9;
/// A new timing row takes a change this large, and this long after the last, so that jitter adds none.
constexpr int period_change_divisor = 5;
constexpr Nanoseconds least_period_change = 10ms;
constexpr Nanoseconds least_timing_age = 2s;

}  // namespace

std::optional<Instant> PeriodTracker::add(const Frame& previous, const Frame& frame) {
  const std::int64_t reports = frame.counter && previous.counter ? *frame.counter - *previous.counter : 1;
  if (reports < 1 || frame.arrived <= previous.arrived) {
    return std::nullopt;
  }
  intervals_.push_back(std::max<Nanoseconds>((frame.arrived - previous.arrived) / reports, 1ns));
  if (intervals_.size() > intervals_kept) {
    intervals_.pop_front();
  }
  const Nanoseconds period = typical_interval({intervals_.begin(), intervals_.end()});
  period_ = period;

  // The first estimates each replace the last, back to the start. A later change holds from about when it
  // began.
  ++intervals_seen_;
  const bool is_early = intervals_seen_ == 1 || intervals_seen_ == 3 || intervals_seen_ == intervals_kept;
  const bool has_changed = frame.arrived - stated_at_ > least_timing_age &&
                           std::chrono::abs(period - stated_period_) >
                               std::max(least_period_change, period / period_change_divisor);
  if (!is_early && !has_changed) {
    return std::nullopt;
  }
  stated_period_ = period;
  stated_at_ = frame.arrived;
  return intervals_seen_ <= intervals_kept ? start_ : frame.arrived - period * 9 / 2;
}

}  // namespace wattbench
