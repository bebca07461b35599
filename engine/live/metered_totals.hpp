#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "domain/activity/live_power.hpp"
#include "engine/live/meter_follower.hpp"

namespace wattbench {

/// Gives each interval of estimated power the meter's mean over the same time as its total. A meter reports
/// late, so an interval waits here for its readings. Every method may be called from any thread.
class MeteredTotals {
 public:
  /// An interval that has waited for `longest_wait` takes the latest reading for the time that is missing.
  explicit MeteredTotals(Nanoseconds longest_wait) : longest_wait_(longest_wait) {}

  void hear(const MeterNews& news);
  void add(LivePower estimated);

  /// Removes the intervals that need wait no longer, and returns them in order. An interval stays estimated
  /// if the readings cover no more than half of it.
  std::vector<LivePower> take_complete(Instant now);
  [[nodiscard]] bool is_waiting() const;

  /// Says why none of the meters that have been heard is used, as a clause. It is empty if one is.
  [[nodiscard]] std::string objection() const;

 private:
  struct KeptReading {
    Instant reported;
    double watts = 0;
    /// The value stands until the meter's silence counts as a gap, or until the meter is lost.
    Instant stands_until;
  };

  void keep(const FollowedReading& heard);
  [[nodiscard]] TimeSpan time_of_reports_on(TimeSpan span) const;
  [[nodiscard]] bool is_complete(TimeSpan span, Instant now) const;
  [[nodiscard]] std::optional<MeteredPower> mean_over(TimeSpan span, Instant now) const;

  Nanoseconds longest_wait_;
  mutable std::mutex mutex_;
  std::string objection_;
  FollowedReading latest_;
  std::deque<KeptReading> readings_;
  std::deque<LivePower> waiting_;
};

}  // namespace wattbench
