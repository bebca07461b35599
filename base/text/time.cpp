#include "base/text/time.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace wattbench {
namespace {

/// The thread may be descheduled between the two clocks, so this retries until they were read close together.
template <typename Clock>
Nanoseconds offset_of() {
  while (true) {
    const Instant before = BootClock::now();
    const auto other = Clock::now();
    if (BootClock::now() - before < 2ms) {
      return other.time_since_epoch() - before.time_since_epoch();
    }
  }
}

}  // namespace

Instant BootClock::now() noexcept {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return Instant(std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec));
}

Nanoseconds utc_offset_now() { return offset_of<std::chrono::system_clock>(); }

Nanoseconds time_suspended() { return -offset_of<std::chrono::steady_clock>(); }

std::string format_utc(UtcTime time) {
  const std::time_t seconds =
      std::chrono::system_clock::to_time_t(std::chrono::floor<std::chrono::seconds>(time));
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(seconds));
}

}  // namespace wattbench
