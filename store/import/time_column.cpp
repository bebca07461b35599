#include "store/import/time_column.hpp"

#include <fmt/core.h>

#include <cmath>
#include <regex>

#include "core/text.hpp"

namespace wattbench {
namespace {

constexpr std::size_t longest_time = 48;
/// The year 2223. Nanoseconds overflow soon after.
constexpr double latest_s = 8e9;

struct Dated {
  Nanoseconds since_epoch;
  bool has_zone;
};

std::optional<Dated> parse_iso_time(std::string_view text) {
  static const std::regex pattern(
      R"((\d{4})[-/](\d\d?)[-/](\d\d?)[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(Z|UTC|([+-])(\d\d):?(\d\d)?)?)",
      std::regex::icase);
  std::match_results<std::string_view::const_iterator> parts;
  if (text.size() > longest_time || !std::regex_match(text.begin(), text.end(), parts, pattern)) {
    return std::nullopt;
  }
  using namespace std::chrono;
  const auto part = [&](std::size_t index) { return parts[index].matched ? std::stoi(parts[index]) : 0; };
  const year_month_day date = year(part(1)) / part(2) / part(3);
  if (!date.ok() || part(1) < 1900 || part(1) > 2200 || part(4) > 23 || part(5) > 59 || part(6) > 60) {
    return std::nullopt;
  }
  const Nanoseconds fraction(std::stoll((parts[7].str() + "000000000").substr(0, 9)));
  const minutes zone = (parts[9] == "-" ? -1 : 1) * (hours(part(10)) + minutes(part(11)));
  return Dated{sys_days(date).time_since_epoch() + hours(part(4)) + minutes(part(5)) + seconds(part(6)) +
                   fraction - zone,
               parts[8].matched};
}

bool looks_like_date_or_clock(std::string_view text) {
  static const std::regex pattern(R"(\d+([-/.]\d+[-/.]|:)\d+.*)");
  return text.size() <= longest_time && std::regex_match(text.begin(), text.end(), pattern);
}

/// A Unix time in seconds will not reach 1e11 for three thousand years.
double guess_seconds_per_unit(double first_time) {
  double factor = 1;
  while (std::abs(first_time) * factor > 1e11 && factor > 1e-8) {
    factor /= 1000;
  }
  return factor;
}

}  // namespace

TimeColumn::TimeColumn(std::size_t index, std::optional<ColumnUnit> unit)
    : index_(index), has_other_unit_(unit && unit->stored != "s") {
  if (unit && unit->stored == "s") {
    seconds_per_unit_ = unit->factor;
  }
}

bool TimeColumn::holds_time(const CsvFile& file, const CsvRow& row) const {
  return looks_like_date_or_clock(row.cell(index_)) || file.number(row, split_cell(row.cell(index_)).number);
}

Instant TimeColumn::read(const CsvFile& file, const CsvRow& row) {
  const std::string_view text = row.cell(index_);
  std::optional<Dated> time;
  const Cell cell = split_cell(text);
  if (const auto number = file.number(row, cell.number)) {
    if (cell.unit ? cell.unit->stored != "s" : has_other_unit_) {
      file.refuse(row, "the unit of this time is not known; write (s), (ms), (min) or (h) in its heading");
    }
    if (!seconds_per_unit_) {
      seconds_per_unit_ = guess_seconds_per_unit(*number);
    }
    if (const double seconds = *number * (cell.unit ? cell.unit->factor : *seconds_per_unit_);
        std::abs(seconds) < latest_s) {
      time = {from_seconds(seconds), true};
    }
  } else {
    time = parse_iso_time(text);
  }
  if (!time) {
    file.refuse(
        row,
        fmt::format("{} is not a time{}; write seconds, or ISO 8601 as in 2026-03-01T14:05:09Z", quote(text),
                    looks_like_date_or_clock(text) ? " whose day, month and hour are certain" : ""));
  }
  if (lacks_zone_.value_or(!time->has_zone) == time->has_zone) {
    file.refuse(row, "some times have a zone and some do not; give them all one");
  }
  lacks_zone_ = !time->has_zone;
  return Instant(time->since_epoch);
}

}  // namespace wattbench
