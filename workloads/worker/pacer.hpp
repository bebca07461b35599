#pragma once

#include <cstdint>
#include <random>
#include <utility>

#include "base/text/time.hpp"

namespace wattbench {

/// Spreads units of work over time at an exact mean rate, in slots of random length.
///
/// A fixed cycle locks on to a sensor that samples part of each period, and equal work then reads differently
/// from run to run. Random gaps alone would let the work done wander; here it is never a slot off the line.
class Pacer {
 public:
  static constexpr Nanoseconds shortest_slot = 2ms;
  static constexpr Nanoseconds longest_slot = 14ms;

  struct Burst {
    /// When the burst is due, counted from the start of the load.
    Nanoseconds release;
    std::uint64_t units;
  };

  Pacer(double units_per_second, std::uint64_t seed) : units_per_second_(units_per_second), random_(seed) {}

  Burst next() {
    const Nanoseconds release = slot_end_;
    slot_end_ +=
        Nanoseconds(std::uniform_int_distribution(shortest_slot.count(), longest_slot.count())(random_));
    const auto due = static_cast<std::uint64_t>(units_per_second_ * to_seconds(slot_end_));
    return {release, due - std::exchange(issued_, due)};
  }

 private:
  double units_per_second_;
  std::mt19937_64 random_;
  Nanoseconds slot_end_{};
  std::uint64_t issued_ = 0;
};

}  // namespace wattbench
