#include "formats/logs/table_layout.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// More rows without a time than this are no summary, but a part of the log that cannot be read.
constexpr std::size_t longest_footer_rows = 50;

/// The surest names come first.
constexpr std::array<std::string_view, 14> time_stems{
    "timestamp", "time",      "datetime", "lastchanged", "lastupdated", "unixtime", "epoch",
    "arrived",   "timeofday", "date",     "t",           "elapsedtime", "elapsed",  "seconds"};

bool starts_with_digit(std::string_view text) { return text.find_first_of("0123456789") == 0; }

bool has_letters(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; });
}

bool has_numbers(const CsvRow& row) { return std::ranges::any_of(row.cells, could_be_number); }

bool has_time_of_day(std::string_view text) {
  return looks_like_date_or_clock(text) && text.find(':') != std::string_view::npos;
}

bool names_row_number(std::string_view title) {
  constexpr std::array<std::string_view, 9> stems{"",      "n",     "no",     "id",    "row",
                                                  "index", "count", "sample", "record"};
  return std::ranges::count(stems, parse_heading(title).stem) > 0;
}

bool names_statistic(std::string_view text) {
  constexpr std::array<std::string_view, 13> stems{"average", "avg", "mean",    "geomean", "median",
                                                   "total",   "sum", "minimum", "min",     "maximum",
                                                   "max",     "std", "stddev"};
  return !starts_with_digit(text) && std::ranges::count(stems, parse_heading(text).stem) > 0;
}

}  // namespace

std::optional<std::size_t> find_time_title(const std::vector<std::string>& titles) {
  std::vector<std::string> stems;
  stems.reserve(titles.size());
  for (const std::string& title : titles) {
    const Heading heading = parse_heading(std::string_view(title).substr(title.rfind('.') + 1));
    const std::string stem = heading.stem == "ts" ? "t" : heading.stem;
    stems.push_back(!heading.unit || heading.unit->stored == "s" ? stem : "");
  }
  for (const std::string_view stem : time_stems) {
    if (const auto found = std::ranges::find(stems, stem); found != stems.end()) {
      return static_cast<std::size_t>(found - stems.begin());
    }
  }
  return std::nullopt;
}

TableLayout::Role TableLayout::take(const CsvRow& row) {
  if (row.is_heading) {
    adopt(row);
  } else if (!awaits_data_ && (row.cells == titles_.cells || row.cells == units_.cells)) {
    strays_ = {};
    follows_heading_ = true;
  } else if (is_data(row) && !is_cut_short(row)) {
    return take_data(row);
  } else if (awaits_data_ && !titles_.is_heading) {
    take_preamble(row);
  } else if (is_new_heading(row)) {
    follows_heading_ = true;
    adopt(row);
  } else if (!row.is_comment() && !row.is_unended) {
    take_stray(row);
  }
  return Role::other;
}

TableLayout::Role TableLayout::take_data(const CsvRow& row) {
  if (strays_.suspect && !awaits_data_) {
    refuse_stray(*strays_.suspect);
  }
  if (strays_.first && has_data_) {
    first_skipped_line_ = skipped_rows_ == 0 ? strays_.first->line : first_skipped_line_;
    skipped_rows_ += strays_.count;
  }
  strays_ = {};
  has_sessions_ |= std::exchange(follows_heading_, false);
  const bool is_first = std::exchange(awaits_data_, false);
  if (is_first) {
    begin_data(row);
  }
  check_width(row);
  return is_first ? Role::first_under_heading : Role::data;
}

std::optional<std::string> TableLayout::finish() const {
  if (!has_data_) {
    if (strays_.suspect && is_time_named_) {
      refuse_stray(*strays_.suspect);
    }
    if (is_timed() && !is_time_named_ && !file_.first_rows().empty()) {
      refuse_as_untimed();
    }
    throw InputError("{} has no readings; it needs rows with a time and a number", file_.name());
  }
  if (strays_.count > longest_footer_rows) {
    refuse_stray(*strays_.first);
  }
  // A footer of words needs no warning. One with numbers may be readings that have lost their times.
  const std::size_t skipped = skipped_rows_ + (strays_.suspect ? strays_.count : 0);
  if (skipped == 0) {
    return std::nullopt;
  }
  return fmt::format("The import left out {} of {} as a message or a summary, starting at line {}.",
                     count_of(skipped, "line"), file_.name(),
                     skipped_rows_ > 0 ? first_skipped_line_ : strays_.first->line);
}

bool TableLayout::is_time(std::size_t column) const {
  return is_timed() && (column == time_.index() || column == time_.clock_index());
}

void TableLayout::refuse_as_untimed() const {
  if (const std::string& given = file_.options().time_column; !given.empty() && !titles_.cells.empty()) {
    file_.refuse(titles_, "no column is called {}; give --time-column one of: {}", quote(given),
                 printable(join(titles_.cells)));
  }
  throw InputError(
      "{} has no column that is known to hold times. If it is a table with such a column, name that with "
      "--time-column. If its rows are evenly spaced, give the time between them, as in --period 1s{}",
      file_.name(),
      titles_.is_heading ? fmt::format(". Its columns are: {:.400}", printable(join(titles_.cells))) : "");
}

bool TableLayout::is_time_title(const std::string& title) const {
  const std::string& given = file_.options().time_column;
  const std::string stem = parse_heading(title).stem;
  if (given.empty()) {
    return std::ranges::count(time_stems, stem) > 0;
  }
  return equal_ignoring_case(title, given) || (!stem.empty() && stem == parse_heading(given).stem);
}

/// A heading is known by its column of times or, in a table without times, by a column of power.
bool TableLayout::is_key_title(const std::string& title) const {
  return is_timed() ? is_time_title(title) : names_power(title);
}

bool TableLayout::is_data(const CsvRow& row) const {
  if (row.is_comment() && !titles_.is_heading) {
    return false;
  }
  if (is_timed()) {
    return (titles_.is_heading ? is_time_named_ : !awaits_data_ || row.cells.size() > 1) &&
           time_.holds_time(file_, row);
  }
  if (titles_.is_heading || std::ranges::all_of(row.cells, is_blank_value)) {
    return true;
  }
  return !names_statistic(row.cell(0)) &&
         (has_numbers(row) || (!awaits_data_ && std::ranges::any_of(row.cells, is_blank_value)));
}

/// A logger that is stopped may leave a last row that ends in its time, or whose columns cannot be counted.
bool TableLayout::is_cut_short(const CsvRow& row) const {
  const std::size_t through_time = std::max(time_.index(), time_.clock_index().value_or(0)) + 1;
  return row.is_unended && !awaits_data_ && row.cells.size() < width_ &&
         (file_.delimiter() == ' ' || (is_timed() && row.cells.size() <= through_time));
}

/// A logger that is started again may have other sensors.
bool TableLayout::is_new_heading(const CsvRow& row) const {
  const auto is_key = [this](const std::string& title) { return is_key_title(title); };
  const auto is_known = [this](const std::string& title) {
    return std::ranges::count(titles_.cells, title) > 0;
  };
  return !titles_.is_heading && !row.is_comment() && row.cells.size() > 1 && !has_numbers(row) &&
         std::ranges::any_of(row.cells, is_key) && is_known(row.cells.front());
}

void TableLayout::adopt(const CsvRow& heading) {
  titles_ = heading;
  units_ = {};
  awaits_data_ = true;
  strays_ = heading.is_heading ? strays_ : Strays{};
  const bool is_given = !file_.options().time_column.empty();
  std::optional<std::size_t> index;
  if (heading.is_heading && !is_given) {
    index = find_time_title(heading.cells);
  } else if (const auto named = std::ranges::find_if(
                 heading.cells, [this](const std::string& title) { return is_time_title(title); });
             named != heading.cells.end()) {
    index = static_cast<std::size_t>(named - heading.cells.begin());
  }
  is_time_named_ = index.has_value();
  const auto date = find_column(heading.cells, {"date"});
  const auto clock = find_column(heading.cells, {"time"});
  time_ = date && clock && !is_given
              ? TimeColumn(*date, std::nullopt, clock)
              : TimeColumn(index.value_or(0), parse_heading(heading.cell(index.value_or(0))).unit);
}

/// The heading is the last row that has a key title or, if none does, the last before the data.
void TableLayout::take_preamble(const CsvRow& row) {
  const auto is_key = [this](const std::string& title) { return is_key_title(title); };
  if (!titles_.cells.empty() &&
      std::ranges::all_of(row.cells, [](const auto& cell) { return cell.empty() || unit_named(cell); })) {
    units_ = row;
    time_ = TimeColumn(time_.index(), unit_named(row.cell(time_.index())), time_.clock_index());
  } else if ((row.cells.size() > 1 || !is_timed()) &&
             (std::ranges::any_of(row.cells, is_key) || std::ranges::none_of(titles_.cells, is_key))) {
    adopt(row);
  } else if (!strays_.suspect && !row.is_comment() && has_numbers(row)) {
    strays_.suspect = row;
  }
}

void TableLayout::take_stray(const CsvRow& row) {
  const std::string_view time = row.cell(is_timed() ? time_.index() : 0);
  if (starts_with_digit(time) && (is_time_named_ || !titles_.is_heading)) {
    refuse_stray(row);
  }
  if (strays_.count++ == 0) {
    strays_.first = row;
  }
  const bool may_be_heading = row.cells.size() == width_ && has_letters(time);
  if (!strays_.suspect && (may_be_heading || (row.cells.size() > 1 && has_numbers(row)))) {
    strays_.suspect = row;
  }
}

void TableLayout::begin_data(const CsvRow& first) {
  has_data_ = true;
  width_ = titles_.cells.empty() ? first.cells.size() : titles_.cells.size();
  if (!is_timed()) {
    if (is_time_named_ ? time_.holds_time(file_, first) : looks_like_date_or_clock(first.cell(0))) {
      file_.refuse(first, "this row has a time of its own, {}; leave out --period",
                   quote(first.cell(time_.index())));
    }
    return;
  }
  // A first column that numbers the rows would pass for seconds, although another has the real times.
  if (const auto dated = std::ranges::find_if(first.cells, has_time_of_day);
      is_time_assumed() && file_.options().time_column.empty() && names_row_number(titles_.cell(0)) &&
      dated != first.cells.end()) {
    time_ = TimeColumn(static_cast<std::size_t>(dated - first.cells.begin()), std::nullopt);
    return;
  }
  const std::string_view cell = first.cell(time_.index());
  const auto cell_unit = split_cell(cell).unit;
  const ColumnUnit unit = cell_unit.value_or(parse_heading(titles_.cell(0)).unit.value_or(unknown_unit));
  const bool holds_readings =
      could_be_number(cell) && (names_power(titles_.cell(0)) || (unit != unknown_unit && unit.stored != "s"));
  if (!is_time_named_ && (holds_readings || !file_.options().time_column.empty())) {
    refuse_as_untimed();
  }
}

/// Whether a row is too wide only because a note in its last column holds the delimiter.
bool TableLayout::ends_in_long_note(const CsvRow& row) const {
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    const std::string& cell = row.cells[index];
    const bool may_be_split_number = file_.delimiter() == ',' && !is_time(index) && is_whole_number(cell) &&
                                     starts_with_digit(row.cell(index + 1));
    if (may_be_split_number || (index + 1 >= width_ && starts_with_digit(cell))) {
      return false;
    }
  }
  return !titles_.cells.empty() && has_letters(row.cells[width_ - 1]);
}

void TableLayout::check_width(const CsvRow& row) const {
  if (row.cells.size() > width_ ? ends_in_long_note(row)
                                : row.cells.size() == width_ || file_.delimiter() != ' ') {
    return;
  }
  if (file_.delimiter() == ' ') {
    file_.refuse(row,
                 "this row has {} between spaces, but the table has {}; put a title that has spaces in "
                 "quotes, and write - for a missing value",
                 count_of(row.cells.size(), "cell"), count_of(width_, "column"));
  }
  file_.refuse(
      row,
      "this row has more cells than the heading; {}two rows may have run together, or the logger may have "
      "added a column",
      file_.delimiter() == ',' ? "with decimal commas, separate cells by semicolons. Otherwise " : "");
}

void TableLayout::refuse_stray(const CsvRow& row) const {
  if (!is_timed()) {
    file_.refuse(row, "{} is not a reading; fix it, or write - for a missing value", quote(row.cell(0)));
  }
  if (row.cell(time_.index()).empty()) {
    file_.refuse(row, "this row has no time; give it one, or remove the row");
  }
  TimeColumn time = time_;
  time.read(file_, row);
  file_.refuse(row, "this row has no time that can be read");
}

}  // namespace wattbench
