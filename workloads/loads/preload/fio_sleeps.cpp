// Makes fio sleep between paced requests instead of spinning.
//
// At start-up fio times ten sleeps of one microsecond and keeps the longest. From then on it busy-waits for
// that long at the end of every pause. One late wake-up among the ten can thus cost most of a core for a
// whole phase, and fio has no option to prevent it. With this library those ten sleeps take no time, so fio
// never busy-waits.
#include <cerrno>
#include <ctime>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library uses reserved names
extern "C" int nanosleep(const timespec* duration, timespec* remaining) {
  constexpr long calibration_sleep_ns = 1000;
  if (duration->tv_sec == 0 && duration->tv_nsec <= calibration_sleep_ns) {
    return 0;
  }
  if (const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, duration, remaining); error != 0) {
    errno = error;
    return -1;
  }
  return 0;
}
