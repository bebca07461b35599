#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

// These functions parse and format numbers with units. The parsers throw InputError.
namespace wattbench {

enum class RateUnit : std::uint8_t {
  bytes_per_second,
  bits_per_second,
  flop_per_second,
  percent_busy,
  operations_per_second
};

struct Rate {
  double value = 0;
  RateUnit unit = RateUnit::bytes_per_second;
};

/// Parses a text that is exactly one finite decimal number, in any locale.
std::optional<double> to_number(std::string_view text);

double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
Nanoseconds parse_duration(std::string_view text);
double parse_bytes(std::string_view text);
double parse_watts(std::string_view text);
double parse_amperes(std::string_view text);
/// Parses a percentage into a fraction, so that "40%" gives 0.4.
double parse_share(std::string_view text);
Rate parse_rate(std::string_view text);

/// Returns the rate's value in another unit, if the two units measure the same quantity.
std::optional<double> convert(Rate rate, RateUnit unit);

std::string_view symbol_of(RateUnit unit);
std::string format_duration(Nanoseconds duration);
/// Formats a value to three significant digits with an SI prefix, as in "2.5 GB/s".
std::string format_with_prefix(double value, std::string_view base);
std::string format_bytes(double bytes);
std::string format_rate(Rate rate);

/// Returns how many decimals, at most nine, show a number of this size to that many significant digits.
inline int decimals_for(double size, int digits) {
  return size == 0 ? 0
                   : std::clamp(digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(size)))), 0, 9);
}

}  // namespace wattbench
