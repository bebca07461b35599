#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text/dates.hpp"
#include "formats/tables/csv_file.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {

/// Whether the text starts as a date or a time of day does, even if it is not a valid one.
bool looks_like_date_or_clock(std::string_view text);

/// Rewrites the habits of some loggers in the usual way: spaces inside a date, as in "2026- 3- 14  9: 0: 1",
/// and milliseconds as a field of their own, as in "09:00:01:250" or "9: 0: 1. 99".
std::string tidy_time(std::string_view text);

/// The time of a row in a table that has none. The first row is number 1, and its period starts at time 0.
Instant time_of_untimed_row(const CsvFile& file, const CsvRow& row, std::int64_t number);

/// Reads the times in a column, row after row. A time is a date, a time of day, or a number of seconds unless
/// the heading or the number's size shows another unit.
class TimeColumn {
 public:
  /// `clock_index` is the column with the time of day, if the date has a column to itself.
  TimeColumn(std::size_t index, std::optional<ColumnUnit> unit,
             std::optional<std::size_t> clock_index = std::nullopt);

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::optional<std::size_t> clock_index() const { return clock_index_; }
  /// Whether the cell is meant as a time, even one that `read` refuses.
  [[nodiscard]] bool holds_time(const CsvFile& file, const CsvRow& row) const;
  Instant read(const CsvFile& file, const CsvRow& row);
  /// Like `read`, but refuses rows that are sorted neither oldest first nor newest first.
  Instant read_in_order(const CsvFile& file, const CsvRow& row);
  /// Dates without a zone were read as UTC, so they line up only with others like them.
  [[nodiscard]] bool lacks_zone() const { return lacks_zone_.value_or(false); }
  /// Whether `read_in_order` has refused a row for its order.
  [[nodiscard]] bool has_turned_back() const { return has_gone_forward_ && has_gone_back_; }
  /// Whether the times so far have been numbers that are too small to be Unix times.
  [[nodiscard]] bool is_relative() const;
  /// Goes on reading where a new heading has put the times.
  void move_to(const TimeColumn& column);

 private:
  [[noreturn]] void refuse_time(const CsvFile& file, const CsvRow& row) const;
  std::optional<LocalTime> read_time_of_day(std::string_view text);
  [[nodiscard]] std::optional<LocalTime> read_date(const CsvFile& file, const CsvRow& row) const;

  std::size_t index_;
  std::optional<std::size_t> clock_index_;
  bool has_other_unit_;
  std::optional<double> seconds_per_unit_;
  /// The first number of a column without a unit, until the second has been compared with it.
  std::optional<double> first_unitless_;
  UtcConverter to_utc_;
  std::optional<bool> lacks_zone_;
  /// The latest time of day, counted from the midnight before the first.
  std::optional<Nanoseconds> last_time_of_day_;
  std::optional<TimeSpan> seen_;
  bool has_gone_forward_ = false;
  bool has_gone_back_ = false;
};

}  // namespace wattbench
