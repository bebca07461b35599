#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/time.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's name
}

// Reads the dates and times of day that files hold, and converts them to UTC.
namespace wattbench {

/// The year 2096, in Unix seconds. The difference of two later times could overflow as nanoseconds.
constexpr double latest_date_s = 4e9;

/// How to read 01/02/2026. A date that starts with its year needs no order.
enum class DateOrder : std::uint8_t { day_first, month_first };

/// A fixed offset from UTC, or a zone of the system's time zone database. The default is UTC.
struct TimeZone {
  std::chrono::minutes offset{};
  const date::time_zone* named = nullptr;
};

/// Reads "Europe/London", "+01:00", "-0500", "Z" or "UTC". Throws InputError.
TimeZone parse_zone(std::string_view text);

/// A date and a time of day as they were written.
struct LocalTime {
  /// The time since the local clock showed the start of 1970.
  Nanoseconds since_epoch{};
  std::optional<TimeZone> zone;
};

std::optional<LocalTime> parse_date(std::string_view text, std::optional<DateOrder> order = std::nullopt);

/// Converts a series of local times to Unix time. When the clocks go back, the local times of an hour occur
/// twice. The right occurrence is the one that continues the series at its latest interval.
class UtcConverter {
 public:
  /// `assumed` is the zone of a time that has none. Without either, the time is read as UTC. Throws
  /// InputError if the clocks skipped the time, or repeated it and the series does not show which is meant.
  Instant convert(const LocalTime& time, std::optional<TimeZone> assumed);

 private:
  [[nodiscard]] Nanoseconds offset_at(Nanoseconds local, const date::time_zone& zone) const;

  std::optional<Nanoseconds> previous_;
  std::optional<Nanoseconds> interval_;
};

}  // namespace wattbench
