#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/time.hpp"

// Dates with a time of day, as files hold them.
namespace wattbench {

/// The year 2096. The difference of two later times could overflow as nanoseconds.
constexpr double latest_date_s = 4e9;

/// How to read 01/02/2026. A date that starts with its year needs none.
enum class DateOrder : std::uint8_t { day_first, month_first };

struct Dated {
  /// Without a zone, as if it were UTC.
  Nanoseconds since_epoch{};
  bool has_zone = false;
};

std::optional<Dated> parse_date(std::string_view text, std::optional<DateOrder> order = std::nullopt);

/// "+01:00", "-0500", "Z" or "UTC". Throws InputError.
std::chrono::minutes parse_zone(std::string_view text);

}  // namespace wattbench
