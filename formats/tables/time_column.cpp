#include "formats/tables/time_column.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// A Unix time in seconds will not reach 1e11 for three thousand years.
double guess_seconds_per_unit(double first_time) {
  double factor = 1;
  while (std::abs(first_time) * factor > 1e11 && factor > 1e-8) {
    factor /= 1000;
  }
  return factor;
}

/// Spreadsheets count days from 1900. These are the years 2000 to 2100, with rows up to 15 minutes apart.
bool look_like_day_numbers(double first, double second) {
  return first > 36'526 && first < 73'051 && first != second && std::abs(second - first) < 0.0105;
}

}  // namespace

bool looks_like_date_or_clock(std::string_view text) {
  const auto take_number_and = [&](std::string_view marks) {
    const auto end = text.find_first_not_of("0123456789");
    const bool is_there = end > 0 && end < text.size() && marks.find(text[end]) != std::string_view::npos;
    text = trim(text.substr(is_there ? end + 1 : 0));
    return is_there;
  };
  return (take_number_and(":") || (take_number_and("-/.") && take_number_and("-/."))) &&
         text.find_first_of("0123456789") == 0;
}

std::string tidy_time(std::string_view text) {
  std::string tidy;
  for (const char letter : text) {
    if (letter != ' ' ||
        (!tidy.empty() && std::string_view("-:. ").find(tidy.back()) == std::string_view::npos)) {
      tidy += letter;
    }
  }
  const std::size_t mark = tidy.find_last_not_of("0123456789");
  const std::size_t digits = tidy.size() - mark - 1;
  const auto colons = std::ranges::count(tidy, ':');
  if (mark == std::string::npos || digits == 0 || digits > 3) {
    return tidy;
  }
  if (tidy[mark] == ':' && colons == 3 && digits == 3) {
    tidy[mark] = '.';
  } else if (tidy[mark] == '.' && colons == 2 && text[text.size() - digits - 1] == ' ') {
    tidy.insert(mark + 1, 3 - digits, '0');
  }
  return tidy;
}

Instant time_of_untimed_row(const CsvFile& file, const CsvRow& row, std::int64_t number) {
  const Nanoseconds period = file.options().period.value();
  if (to_seconds(period) * static_cast<double>(number) > latest_date_s) {
    file.refuse(row, "with this --period, the log would be centuries long");
  }
  return Instant(number * period);
}

TimeColumn::TimeColumn(std::size_t index, std::optional<ColumnUnit> unit,
                       std::optional<std::size_t> clock_index)
    : index_(index), clock_index_(clock_index), has_other_unit_(unit && unit->stored != "s") {
  if (unit && unit->stored == "s") {
    seconds_per_unit_ = unit->factor;
  }
}

bool TimeColumn::holds_time(const CsvFile& file, const CsvRow& row) const {
  return looks_like_date_or_clock(row.cell(index_)) ||
         parse_date(std::string(row.cell(index_)) + (clock_index_ ? " 00:00" : "")) ||
         file.number(row, split_cell(row.cell(index_)).number);
}

bool TimeColumn::is_relative() const {
  return seconds_per_unit_ && seen_ && seen_->end < Instant(std::chrono::years(20));
}

void TimeColumn::move_to(const TimeColumn& column) {
  index_ = column.index_;
  clock_index_ = column.clock_index_;
  has_other_unit_ = column.has_other_unit_;
  seconds_per_unit_ = column.seconds_per_unit_ ? column.seconds_per_unit_ : seconds_per_unit_;
}

/// A time of day needs its seconds, because 10:30 could also be minutes and seconds. A step of more than half
/// a day against the order of the rows has passed midnight.
std::optional<LocalTime> TimeColumn::read_time_of_day(std::string_view text) {
  const auto time =
      std::ranges::count(text, ':') < 2 ? std::nullopt : parse_date("1970-01-01 " + tidy_time(text));
  if (!time) {
    return std::nullopt;
  }
  Nanoseconds since_midnight = time->since_epoch;
  if (last_time_of_day_) {
    since_midnight += std::chrono::floor<std::chrono::days>(*last_time_of_day_);
    const Nanoseconds step = since_midnight - *last_time_of_day_;
    if (has_gone_back_ ? step > 12h : step < -12h) {
      since_midnight += has_gone_back_ ? -24h : 24h;
    }
  }
  last_time_of_day_ = since_midnight;
  return std::abs(to_seconds(since_midnight)) < latest_date_s
             ? std::optional(LocalTime{since_midnight, TimeZone{}})
             : std::nullopt;
}

std::optional<LocalTime> TimeColumn::read_date(const CsvFile& file, const CsvRow& row) const {
  std::string text(row.cell(index_));
  if (clock_index_ && text.find(':') == std::string::npos) {
    text.append(" ").append(row.cell(*clock_index_));
  }
  text = tidy_time(text);
  auto date = parse_date(text, file.options().date_order);
  if (!date && (parse_date(text, DateOrder::day_first) || parse_date(text, DateOrder::month_first))) {
    file.refuse(
        row, "{} {}; say which comes first with --dates day-first or --dates month-first, or write ISO 8601",
        quote(text),
        file.options().date_order ? "has day and month the other way round"
                                  : "could have its day or its month first");
  }
  return date;
}

Instant TimeColumn::read_in_order(const CsvFile& file, const CsvRow& row) {
  // Neighbouring rows may be a little out of order.
  constexpr Nanoseconds tolerance = 1s;
  const Instant time = read(file, row);
  seen_ = seen_ ? TimeSpan{std::min(seen_->start, time), std::max(seen_->end, time)} : TimeSpan{time, time};
  has_gone_forward_ |= time > seen_->start + tolerance;
  has_gone_back_ |= time < seen_->end - tolerance;
  if (has_turned_back()) {
    file.refuse(row,
                "the time turns back here; sort the rows by time, or import two recordings apart, or, if the "
                "clocks went back, name the zone as in --zone Europe/London");
  }
  return time;
}

void TimeColumn::refuse_time(const CsvFile& file, const CsvRow& row) const {
  const std::string_view text = row.cell(index_);
  const std::string clock = clock_index_ ? fmt::format(" {}", row.cell(*clock_index_)) : "";
  file.refuse(row, "{} is not a time{}; write seconds, or ISO 8601 as in 2026-03-01T14:05:09Z",
              quote(std::string(text) + clock),
              looks_like_date_or_clock(text)
                  ? " that is valid and complete, with a four-digit year or with seconds"
                  : "");
}

Instant TimeColumn::read(const CsvFile& file, const CsvRow& row) {
  const std::string_view text = row.cell(index_);
  std::optional<LocalTime> time;
  const Cell cell = split_cell(text);
  if (const auto number = file.number(row, cell.number)) {
    if (cell.unit ? cell.unit->stored != "s" : has_other_unit_) {
      file.refuse(row, "the unit of this time is not known; write (s), (ms), (min) or (h) in its heading");
    }
    if (const auto first = std::exchange(first_unitless_, std::nullopt);
        first && look_like_day_numbers(*first, *number)) {
      file.refuse(row,
                  "{} could be a spreadsheet's day number; format the column as dates with seconds and save "
                  "it again, or, if these are seconds, write (s) in its heading",
                  quote(text));
    }
    if (!seconds_per_unit_) {
      seconds_per_unit_ = guess_seconds_per_unit(*number);
      first_unitless_ = cell.unit ? std::nullopt : number;
    }
    if (const double seconds = *number * (cell.unit ? cell.unit->factor : *seconds_per_unit_);
        std::abs(seconds) < latest_date_s) {
      time = {from_seconds(seconds), TimeZone{}};
    }
  } else {
    time = read_date(file, row);
    time = time || clock_index_ ? time : read_time_of_day(text);
  }
  if (!time) {
    refuse_time(file, row);
  }
  if (const bool has_none = !time->zone && !file.options().zone;
      std::exchange(lacks_zone_, has_none) == !has_none) {
    file.refuse(row, "some times have a zone and some do not; give them all one");
  }
  try {
    return to_utc_.convert(*time, file.options().zone);
  } catch (const InputError& error) {
    file.refuse(row, error.what());
  }
}

}  // namespace wattbench
