#include "base/text/dates.hpp"

// g++ 12 warns of a variable in this library that is always set before it is used.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/tz.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <sstream>
#include <string>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

constexpr std::size_t longest_date = 80;

/// Abbreviations such as BST and IST are not accepted, because each has several meanings.
std::optional<TimeZone> zone_of(std::string_view text) {
  if (const std::string name = to_lower(text); name == "z" || name == "utc" || name == "gmt") {
    return TimeZone{};
  }
  if (text.find('/') != std::string_view::npos) {
    const auto& zones = date::get_tzdb().zones;
    const auto found = std::ranges::find_if(
        zones, [&](const date::time_zone& zone) { return equal_ignoring_case(zone.name(), text); });
    return found == zones.end() ? std::nullopt : std::optional(TimeZone{.named = &*found});
  }
  std::istringstream input{std::string(text)};
  date::fields<std::chrono::seconds> unused;
  std::string abbreviation;
  std::chrono::minutes offset{};
  const bool is_offset =
      text.find_first_of("+-") == 0 &&
      date::from_stream(input, text.find(':') < text.size() ? "%Ez" : "%z", unused, &abbreviation, &offset) &&
      input.peek() == EOF && std::chrono::abs(offset) < 24h && text[text.size() - 2] < '6';
  return is_offset ? std::optional(TimeZone{offset}) : std::nullopt;
}

/// Reads the day at the start of `input`, whose text is `text`.
std::optional<date::local_days> read_day(std::istream& input, std::string_view text,
                                         std::optional<DateOrder> order) {
  const auto first_mark = text.find_first_of("-/. ");
  const bool names_month = first_mark <= 2 && text.find_first_not_of("0123456789-/. ") == first_mark + 1;
  if (first_mark > 4 || (first_mark < 4 && !order && !names_month)) {
    return std::nullopt;
  }
  std::string format = first_mark == 4 ? "%Y-%m-%d" : "%d-%b-%Y";
  if (first_mark < 4 && !names_month) {
    format = order == DateOrder::day_first ? "%d-%m-%Y" : "%m-%d-%Y";
  }
  std::ranges::replace(format, '-', text[first_mark]);
  date::year_month_day day{};
  const bool is_valid = date::from_stream(input, format.c_str(), day) && day.year() >= date::year(1900) &&
                        day.year() <= date::year(2095);
  return is_valid ? std::optional(date::local_days(day)) : std::nullopt;
}

/// Reads a time of day, with optional seconds and AM or PM, and sets `rest` to the text that follows it.
std::optional<Nanoseconds> read_clock(std::istream& input, std::string& rest) {
  date::fields<std::chrono::seconds> clock;
  std::chrono::seconds second{};
  double fraction_s = 0;
  date::from_stream(input, " %R", clock);
  // The library's %S would take the point of "9:15:0.5" for the second digit, so %M reads the whole seconds.
  if (std::chrono::minutes count{}; input.peek() == ':' && date::from_stream(input, ":%M", count)) {
    second = std::chrono::seconds(count.count());
    if (input.peek() == '.') {
      input >> fraction_s;
    }
  }
  if (!input || !clock.tod.in_conventional_range() || second > 60s || fraction_s > 1) {
    return std::nullopt;
  }
  std::getline(input >> std::ws, rest);
  std::chrono::hours hour = clock.tod.hours();
  if (hour <= 12h && (rest.starts_with("am") || rest.starts_with("pm")) && !rest.starts_with("america")) {
    hour = date::make24(hour, rest.starts_with('p'));
    rest.erase(0, 2);
  }
  return hour + clock.tod.minutes() + second + from_seconds(fraction_s);
}

}  // namespace

TimeZone parse_zone(std::string_view text) {
  if (const auto zone = zone_of(trim(text))) {
    return *zone;
  }
  throw InputError(
      "{} is not a zone; write a name such as Europe/London, or an offset from UTC such as +01:00",
      quote(text));
}

std::optional<LocalTime> parse_date(std::string_view text, std::optional<DateOrder> order) {
  std::string plain = to_lower(text.substr(0, longest_date));
  // A comma separates the day from the time, or else it is the decimal mark of the seconds.
  std::ranges::replace(plain, ',', '.');
  // The space at the end lets every field be followed by a peek.
  std::istringstream input(plain + " ");
  const auto day = read_day(input, plain, order);
  const int separator = input.get();
  std::string rest;
  const auto clock = read_clock(input, rest);
  if (!day || !clock || text.size() > longest_date ||
      (separator != 't' && separator != '.' && separator != ' ')) {
    return std::nullopt;
  }
  const LocalTime time{day->time_since_epoch() + *clock, zone_of(trim(rest))};
  return time.zone || trim(rest).empty() ? std::optional(time) : std::nullopt;
}

Instant UtcConverter::convert(const LocalTime& time, std::optional<TimeZone> assumed) {
  const TimeZone zone = time.zone.value_or(assumed.value_or(TimeZone{}));
  const Nanoseconds utc =
      time.since_epoch - (zone.named ? offset_at(time.since_epoch, *zone.named) : zone.offset);
  if (previous_) {
    interval_ = utc - *previous_;
  }
  previous_ = utc;
  return Instant(utc);
}

Nanoseconds UtcConverter::offset_at(Nanoseconds local, const date::time_zone& zone) const {
  const date::local_seconds time(std::chrono::floor<std::chrono::seconds>(local));
  const date::local_info info = zone.get_info(time);
  if (info.result == date::local_info::unique) {
    return info.first.offset;
  }
  if (info.result == date::local_info::nonexistent) {
    throw InputError(
        "{} does not exist in {}, because the clocks went forward then; if the logger's clock did not, give "
        "its "
        "offset from UTC as the zone, as in +01:00",
        date::format("%F %T", time), zone.name());
  }
  const Nanoseconds tolerance = (info.first.offset - info.second.offset) / 4;
  for (const Nanoseconds offset : {info.first.offset, info.second.offset}) {
    if (interval_ && std::chrono::abs(Seconds(local - offset - *previous_) - *interval_) <= tolerance) {
      return offset;
    }
  }
  throw InputError(
      "{} occurs twice in {}, because the clocks went back then, and the times before it do not show which "
      "is "
      "meant; write its offset from UTC after it, as in +01:00",
      date::format("%F %T", time), zone.name());
}

}  // namespace wattbench
