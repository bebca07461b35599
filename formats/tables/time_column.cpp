#include "formats/tables/time_column.hpp"

#include <fmt/core.h>

#include <cmath>
#include <regex>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

constexpr std::size_t longest_time = 48;

/// A Unix time in seconds will not reach 1e11 for three thousand years.
double guess_seconds_per_unit(double first_time) {
  double factor = 1;
  while (std::abs(first_time) * factor > 1e11 && factor > 1e-8) {
    factor /= 1000;
  }
  return factor;
}

}  // namespace

bool looks_like_date_or_clock(std::string_view text) {
  static const std::regex pattern(R"(\d+([-/.]\d+[-/.]|:)\d+.*)");
  return text.size() <= longest_time && std::regex_match(text.begin(), text.end(), pattern);
}

TimeColumn::TimeColumn(std::size_t index, std::optional<ColumnUnit> unit,
                       std::optional<std::size_t> clock_index)
    : index_(index), clock_index_(clock_index), has_other_unit_(unit && unit->stored != "s") {
  if (unit && unit->stored == "s") {
    seconds_per_unit_ = unit->factor;
  }
}

bool TimeColumn::holds_time(const CsvFile& file, const CsvRow& row) const {
  return looks_like_date_or_clock(row.cell(index_)) || file.number(row, split_cell(row.cell(index_)).number);
}

std::optional<Dated> TimeColumn::read_date(const CsvFile& file, const CsvRow& row) const {
  std::string text(row.cell(index_));
  if (clock_index_ && text.find(':') == std::string::npos) {
    text.append(" ").append(row.cell(*clock_index_));
  }
  auto date = parse_date(text, file.options().date_order);
  if (!date && (parse_date(text, DateOrder::day_first) || parse_date(text, DateOrder::month_first))) {
    file.refuse(
        row,
        fmt::format(
            "{} {}; say which comes first with --dates day-first or --dates month-first, or write ISO 8601",
            quote(text),
            file.options().date_order ? "has day and month the other way round"
                                      : "could have its day or its month first"));
  }
  if (date && !date->has_zone && file.options().zone) {
    date = {date->since_epoch - *file.options().zone, true};
  }
  return date;
}

/// Oldest first and newest first are both fine, and so are neighbours that are a little out of order.
Instant TimeColumn::read_in_order(const CsvFile& file, const CsvRow& row) {
  constexpr Nanoseconds tolerance = 1s;
  const Instant time = read(file, row);
  seen_ = seen_ ? TimeSpan{std::min(seen_->start, time), std::max(seen_->end, time)} : TimeSpan{time, time};
  has_gone_forward_ |= time > seen_->start + tolerance;
  has_gone_back_ |= time < seen_->end - tolerance;
  if (has_gone_forward_ && has_gone_back_) {
    file.refuse(
        row,
        "the time turns back here; sort the rows by time or, if these are two recordings, import them apart");
  }
  return time;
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
        std::abs(seconds) < latest_date_s) {
      time = {from_seconds(seconds), true};
    }
  } else {
    time = read_date(file, row);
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
