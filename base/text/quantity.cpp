#include "base/text/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct Multiple {
  std::string_view symbol;
  double factor;
};

constexpr std::array<Multiple, 9> prefixes{{{"", 1},
                                            {"k", 1e3},
                                            {"M", 1e6},
                                            {"G", 1e9},
                                            {"T", 1e12},
                                            {"Ki", 0x1p10},
                                            {"Mi", 0x1p20},
                                            {"Gi", 0x1p30},
                                            {"Ti", 0x1p40}}};
constexpr std::size_t decimal_prefixes = 5;

/// A number that is not negative, and the text that follows it.
struct Amount {
  std::optional<double> value;
  std::string_view unit;
};

Amount split_amount(std::string_view text) {
  text = trim(text);
  const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
  return {to_number(text.substr(0, digits)), trim(text.substr(digits))};
}

std::optional<double> with_unit(const Amount& amount, std::initializer_list<Multiple> units) {
  for (const Multiple& unit : units) {
    if (amount.value && equal_ignoring_case(amount.unit, unit.symbol)) {
      return *amount.value * unit.factor;
    }
  }
  return std::nullopt;
}

std::optional<double> with_prefix(const Amount& amount, std::string_view base) {
  for (const Multiple& prefix : prefixes) {
    const std::string symbol = std::string(prefix.symbol).append(base);
    if (const auto value = with_unit(amount, {{symbol, prefix.factor}})) {
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

double parse_number(std::string_view text) {
  if (const auto value = to_number(trim(text))) {
    return *value;
  }
  throw InputError("{} is not a number", quote(text));
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  text = trim(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < least || value > most) {
    throw InputError("{} is not a whole number from {} to {}", quote(text), least, most);
  }
  return value;
}

Nanoseconds parse_duration(std::string_view text) {
  constexpr double day_s = 86400;
  constexpr double longest_s = 3650 * day_s;
  const Amount amount = split_amount(text);
  if (amount.value == 0.0 && amount.unit.empty()) {
    return 0s;
  }
  const auto seconds = with_unit(
      amount, {{"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", day_s}});
  if (!seconds || *seconds > longest_s) {
    throw InputError("{} is not a duration; write it with its unit, as in 30ms, 2.5s, 10min, 2h or 7d",
                     quote(text));
  }
  return from_seconds(*seconds);
}

double parse_bytes(std::string_view text) {
  if (const auto bytes = with_prefix(split_amount(text), "B")) {
    return *bytes;
  }
  throw InputError("{} is not a size; write it as in 500MB, 50GB or 1TiB", quote(text));
}

double parse_watts(std::string_view text) {
  if (const auto watts = with_unit(split_amount(text), {{"W", 1}, {"kW", 1e3}})) {
    return *watts;
  }
  throw InputError("{} is not a power; write it as in 2W", quote(text));
}

double parse_amperes(std::string_view text) {
  if (const auto amperes = with_unit(split_amount(text), {{"A", 1}, {"", 1}}); amperes > 0) {
    return *amperes;
  }
  throw InputError("{} is not a current; write it as in 20A", quote(text));
}

double parse_share(std::string_view text) {
  const auto percent = with_unit(split_amount(text), {{"%", 1}});
  if (!percent || *percent <= 0 || *percent > 100) {
    throw InputError("{} is not a percentage above 0% and up to 100%", quote(text));
  }
  return *percent / 100;
}

Rate parse_rate(std::string_view text) {
  const Amount amount = split_amount(text);
  if (amount.unit.ends_with("b/s")) {
    throw InputError("{} could mean bits or bytes; write bit/s or B/s, as in 500Mbit/s or 100MB/s",
                     quote(text));
  }
  for (const RateUnit unit : {RateUnit::bytes_per_second, RateUnit::bits_per_second,
                              RateUnit::flop_per_second, RateUnit::operations_per_second}) {
    if (const auto value = with_prefix(amount, symbol_of(unit)); value && *value >= 1) {
      return {*value, unit};
    }
  }
  throw InputError("{} is not a rate; write it as in 100MB/s, 500Mbit/s or 20GFLOP/s", quote(text));
}

std::optional<double> convert(Rate rate, RateUnit unit) {
  if (rate.unit == unit) {
    return rate.value;
  }
  if (rate.unit == RateUnit::bytes_per_second && unit == RateUnit::bits_per_second) {
    return rate.value * 8;
  }
  if (rate.unit == RateUnit::bits_per_second && unit == RateUnit::bytes_per_second) {
    return rate.value / 8;
  }
  return std::nullopt;
}

std::string_view symbol_of(RateUnit unit) {
  constexpr std::array<std::string_view, 5> symbols{"B/s", "bit/s", "FLOP/s", "%", "op/s"};
  return symbols.at(static_cast<std::size_t>(unit));
}

std::string format_duration(Nanoseconds duration) {
  const double seconds = to_seconds(duration);
  if (duration > 0s && seconds < 0.9995) {
    return fmt::format("{:.3g} ms", seconds * 1e3);
  }
  if (duration < 2min) {
    return fmt::format("{:.3g} s", seconds);
  }
  return duration < 2h ? fmt::format("{:.3g} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_with_prefix(double value, std::string_view base) {
  std::size_t prefix = 0;
  while (prefix + 1 < decimal_prefixes && value >= 999.5 * prefixes.at(prefix).factor) {
    ++prefix;
  }
  return fmt::format("{:.3g} {}{}", value / prefixes.at(prefix).factor, prefixes.at(prefix).symbol, base);
}

std::string format_bytes(double bytes) { return format_with_prefix(bytes, "B"); }

std::string format_rate(Rate rate) { return format_with_prefix(rate.value, symbol_of(rate.unit)); }

}  // namespace wattbench
