#pragma once

#include <chrono>
#include <string>

namespace wattbench {

using namespace std::chrono_literals;

using Nanoseconds = std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using UtcTime = std::chrono::sys_time<Nanoseconds>;

/// CLOCK_BOOTTIME: never steps, and keeps counting through a suspend, which therefore shows as a gap.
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
};

constexpr double to_seconds(Nanoseconds duration) { return Seconds(duration).count(); }
constexpr Nanoseconds from_seconds(double seconds) {
  return std::chrono::round<Nanoseconds>(Seconds(seconds));
}

/// What to add to an Instant to get Unix time, as the wall clock stands now.
Nanoseconds utc_offset_now();

/// The wall clock has stepped if its offset has moved by more than this. Slewing moves both clocks alike.
constexpr Nanoseconds clock_step_threshold = 20ms;

/// How long the machine has been suspended since it booted.
Nanoseconds time_suspended();

/// "2026-03-01T14:05:09Z"
std::string format_utc(UtcTime time);

}  // namespace wattbench
