#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

#include "base/text/time.hpp"

namespace wattbench {

/// Says when to suspend and resume a program, so that it runs for a share of the time. Times count from its
/// start, when it is running.
///
/// The slots have random lengths, so that they cannot fall into step with a meter's sampling. A switch that
/// comes late is made up for in the next slot.
class DutyCycle {
 public:
  static constexpr Nanoseconds shortest_slot = 10ms;
  static constexpr Nanoseconds longest_slot = 50ms;

  DutyCycle(double share, std::uint32_t seed) : share_(share), random_(seed) { begin_slot(0s); }

  [[nodiscard]] bool is_running() const { return is_running_; }
  [[nodiscard]] Nanoseconds next_switch() const { return next_switch_; }

  /// Notes that the program was suspended or resumed at that time.
  void switch_at(Nanoseconds time) {
    is_running_ = !is_running_;
    if (is_running_) {
      begin_slot(time);
    } else {
      time_run_ += time - resumed_;
      next_switch_ = std::max(slot_end_, from_seconds(to_seconds(time_run_) / share_));
    }
  }

 private:
  void begin_slot(Nanoseconds time) {
    resumed_ = time;
    slot_end_ = time + Nanoseconds(std::uniform_int_distribution(shortest_slot.count(),
                                                                 longest_slot.count())(random_));
    next_switch_ = time + from_seconds(share_ * to_seconds(slot_end_)) - time_run_;
  }

  double share_;
  std::mt19937 random_;
  bool is_running_ = true;
  Nanoseconds resumed_{};
  Nanoseconds slot_end_{};
  Nanoseconds next_switch_{};
  Nanoseconds time_run_{};
};

}  // namespace wattbench
