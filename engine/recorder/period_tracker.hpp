#pragma once

#include <deque>
#include <optional>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Follows a meter's period from its arrivals, and says when a new row of timing is due.
class PeriodTracker {
 public:
  /// The first estimates of the period apply from `start`.
  explicit PeriodTracker(Instant start) : start_(start) {}

  /// Adds an interval. If a new timing must be stored, returns the time from which it applies.
  std::optional<Instant> add(const Frame& previous, const Frame& frame);

  [[nodiscard]] Instant start() const { return start_; }
  [[nodiscard]] std::optional<Nanoseconds> period() const { return period_; }
  [[nodiscard]] std::size_t intervals() const { return intervals_seen_; }

 private:
  Instant start_;
  std::deque<Nanoseconds> intervals_;
  std::size_t intervals_seen_ = 0;
  std::optional<Nanoseconds> period_;
  Nanoseconds stated_period_{};
  Instant stated_at_;
};

}  // namespace wattbench
