#pragma once

#include <algorithm>
#include <chrono>
#include <string>

namespace wattbench {

using namespace std::chrono_literals;

using Nanoseconds = std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using UtcTime = std::chrono::sys_time<Nanoseconds>;

/// This clock is CLOCK_BOOTTIME. It never steps, and it counts through a suspend, which thus shows as a gap.
struct BootClock {
  using duration = Nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<BootClock>;
  static constexpr bool is_steady = true;
  static time_point now() noexcept;
};

using Instant = BootClock::time_point;

struct TimeSpan {
  Instant start;
  Instant end;

  [[nodiscard]] Nanoseconds length() const { return end - start; }
  [[nodiscard]] bool contains(const TimeSpan& inner) const {
    return start <= inner.start && inner.end <= end;
  }
  /// The time that the two spans share, which is zero if they are apart.
  [[nodiscard]] Nanoseconds overlap(const TimeSpan& other) const {
    return std::max(Nanoseconds(0), std::min(end, other.end) - std::max(start, other.start));
  }
};

constexpr double to_seconds(Nanoseconds duration) { return Seconds(duration).count(); }
constexpr Nanoseconds from_seconds(double seconds) {
  return std::chrono::round<Nanoseconds>(Seconds(seconds));
}

/// Returns the offset that converts an Instant to Unix time, according to the wall clock now.
Nanoseconds utc_offset_now();

/// The wall clock has stepped if its offset has moved by more than this. Slewing moves both clocks alike.
constexpr Nanoseconds clock_step_threshold = 20ms;

/// Returns how long the machine has been suspended since it booted.
Nanoseconds time_suspended();

/// Formats a time as in "2026-03-01T14:05:09Z".
std::string format_utc(UtcTime time);

}  // namespace wattbench
