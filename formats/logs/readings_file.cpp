#include "formats/logs/readings_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "formats/tables/mixed_rows.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

/// Home Assistant's history has these columns, and a row only when a value changes.
bool names_time_of_change(const std::string& title) {
  const std::string stem = parse_heading(title).stem;
  return stem == "lastchanged" || stem == "lastupdated";
}

bool names_time(const std::string& title) {
  constexpr std::array<std::string_view, 11> stems{"time",    "timestamp", "t",           "datetime",
                                                   "date",    "elapsed",   "elapsedtime", "unixtime",
                                                   "seconds", "epoch",     "arrived"};
  return std::ranges::count(stems, parse_heading(title).stem) > 0 || names_time_of_change(title);
}

bool names_meter(const std::string& title) {
  constexpr std::array<std::string_view, 13> stems{"entity", "id",     "index", "meter",  "sensor",
                                                   "device", "node",   "gpu",   "outlet", "channel",
                                                   "feed",   "socket", "port"};
  const Heading heading = parse_heading(title);
  return !heading.unit && std::ranges::any_of(stems, [&](std::string_view stem) {
    return heading.stem == stem || heading.stem == std::string(stem) + "id";
  });
}

/// A title without a unit is in watts if it is a name that OEM boards or people give to power.
std::optional<ColumnUnit> unit_of(const std::string& title) {
  const Heading heading = parse_heading(title);
  const std::string stem = heading.stem.substr(0, heading.stem.find_last_not_of("0123456789") + 1);
  return !heading.unit && (stem == "p" || stem == "ct" || stem == "power") ? ColumnUnit{"W"} : heading.unit;
}

struct Column {
  std::size_t index = 0;
  std::string key;
  std::optional<ColumnUnit> unit;
  bool marks_simulated = false;
  bool names_meters = false;
  enum class Content : std::uint8_t { unknown, numbers, words } content = Content::unknown;
  double last_value = 0;
  /// How many numbers in a row, up to the last, were written with a fraction.
  std::size_t fractions_in_a_row = 0;

  [[nodiscard]] MixedRows::Label label() const {
    if (content == Content::words) {
      return names_meters ? MixedRows::Label::meter : MixedRows::Label::word;
    }
    // Larger numbers under a heading such as "gpu" or "meter" may well be that device's readings.
    const bool may_be_index =
        names_meters && last_value == std::round(last_value) && last_value < limits::nodes_per_source;
    return may_be_index ? MixedRows::Label::word : MixedRows::Label::number;
  }
};

class ReadingsParser {
 public:
  ReadingsParser(CsvFile& file, const ReadingsVisitor& visitor) : file_(file), visitor_(visitor) {}

  void take(const CsvRow& row) {
    if (columns_.empty()) {
      if (!is_first_data(row)) {
        take_preamble(row);
        return;
      }
      lay_out(row);
    }
    const bool ends_in_its_time =
        row.is_unended && row.cells.size() <= time_.index() + 1 && time_.index() + 1 < width_;
    if (row.cells != titles_.cells && !row.is_comment() && !ends_in_its_time) {
      take_data(row);
    }
  }

  [[nodiscard]] ReadingsSummary finish() {
    if (!has_values_ && !words_reason_.empty()) {
      throw InputError(
          "{} has no readings, because {}; if that column holds them, fix that cell or leave it empty",
          file_.name(), words_reason_);
    }
    if (!has_values_) {
      throw InputError(
          "{} has no readings; it needs a time column, then a column for each channel. If the time is not "
          "the first, name it with --time-column",
          file_.name());
    }
    mixed_rows_.check(file_.name());
    const bool is_history = names_time_of_change(std::string(titles_.cell(time_.index())));
    return {.lacks_zone = time_.lacks_zone(),
            .reports_on_change = is_history ? std::optional(true) : std::nullopt,
            .empty_rows = std::move(empty_rows_)};
  }

 private:
  [[nodiscard]] bool is_first_data(const CsvRow& row) const {
    return row.cells.size() > 1 && time_.holds_time(file_, row);
  }

  /// The heading is the last row that names a time column or, if none does, the last before the data.
  void take_preamble(const CsvRow& row) {
    if (!titles_.cells.empty() &&
        std::ranges::all_of(row.cells, [](const auto& cell) { return cell.empty() || unit_named(cell); })) {
      units_ = row;
      time_ = TimeColumn(time_.index(), unit_named(row.cell(time_.index())), time_.clock_index());
      return;
    }
    const auto is_time = [this](const std::string& title) { return is_time_title(title); };
    const auto named = std::ranges::find_if(row.cells, is_time);
    if (row.cells.size() > 1 && (named != row.cells.end() || std::ranges::none_of(titles_.cells, is_time))) {
      const auto index = static_cast<std::size_t>(named == row.cells.end() ? 0 : named - row.cells.begin());
      titles_ = row;
      units_ = {};
      const auto date = find_column(titles_.cells, {"date"});
      const auto clock = find_column(titles_.cells, {"time"});
      time_ = date && clock && file_.options().time_column.empty()
                  ? TimeColumn(*date, std::nullopt, clock)
                  : TimeColumn(index, parse_heading(row.cells[index]).unit);
    }
  }

  [[nodiscard]] bool is_time_title(const std::string& title) const {
    const std::string& given = file_.options().time_column;
    return given.empty()
               ? names_time(title)
               : equal_ignoring_case(title, given) || parse_heading(title).stem == parse_heading(given).stem;
  }

  void lay_out(const CsvRow& first) {
    if (const std::string& given = file_.options().time_column;
        !given.empty() && !is_time_title(std::string(titles_.cell(time_.index())))) {
      file_.refuse(first, "no column is called {}; give --time-column one of: {}", quote(given),
                   join(titles_.cells));
    }
    width_ = titles_.cells.empty() ? first.cells.size() : titles_.cells.size();
    if (width_ > limits::channels_per_source + 1) {
      file_.refuse(first, "there are more channels than the limit of 256");
    }
    std::set<std::string> keys;
    for (std::size_t index = 0; index < width_; ++index) {
      const std::string key = titles_.cells.empty() ? std::to_string(index) : titles_.cells[index];
      if (index == time_.index() || index == time_.clock_index() || key.empty()) {
        continue;
      }
      if (!keys.insert(to_lower(key)).second) {
        file_.refuse(titles_, "two columns are called {}; rename one", quote(key));
      }
      const auto stated = unit_named(units_.cell(index));
      columns_.push_back({index, key, stated ? stated : unit_of(key),
                          equal_ignoring_case(key, "simulated") || equal_ignoring_case(key, "sim"),
                          names_meter(key)});
    }
  }

  void take_data(const CsvRow& row) {
    Frame frame{.arrived = time_.read_in_order(file_, row)};
    if (row.cells.size() > width_) {
      file_.refuse(
          row, "this row has more cells than the heading; with decimal commas, separate cells by semicolons");
    }
    mixed_rows_.add_row(frame.arrived);
    for (Column& column : columns_) {
      frame.simulated |= column.marks_simulated && file_.is_true(row, row.cell(column.index));
      note_estimate(row, column, frame);
      if (const auto value = value_in(row, column)) {
        frame.samples.push_back(
            {column.key, *value, is_cut(row, column, *value) ? "the file ends inside the number" : ""});
        column.last_value = *value;
        column.fractions_in_a_row =
            is_whole_number(row.cell(column.index)) ? 0 : column.fractions_in_a_row + 1;
      }
      if (column.content == Column::Content::words || (!column.unit && columns_.size() > 1)) {
        mixed_rows_.add_label(column.key, row.cell(column.index), column.label());
      }
    }
    if (frame.samples.empty()) {
      empty_rows_.push_back(frame.arrived);
    } else {
      has_values_ = true;
      visitor_.on_frame(std::move(frame));
    }
  }

  /// Reads the columns with which an export marks a model's watts. A user's own column called "estimated" may
  /// hold watts, so only 1 and true count as the mark.
  void note_estimate(const CsvRow& row, const Column& column, Frame& frame) {
    const std::string_view text = row.cell(column.index);
    if (equal_ignoring_case(column.key, "estimated") &&
        (text == "1" || equal_ignoring_case(text, "true") || equal_ignoring_case(text, "yes"))) {
      frame.model_error = frame.model_error.value_or(0);
    } else if (frame.model_error && equal_ignoring_case(column.key, "model_error")) {
      frame.model_error = std::clamp(file_.number(row, text).value_or(0), 0.0, 1.0);
    }
  }

  static bool is_whole_number(std::string_view text) {
    return text.find_first_not_of("+-0123456789") == std::string_view::npos;
  }

  /// Many whole files lack the last line break. A number that was cut before its decimal mark is also much
  /// smaller than the one before. A smaller drop is enough where the column's other numbers all have a
  /// fraction.
  static bool is_cut(const CsvRow& row, const Column& column, double value) {
    constexpr double least_drop = 5;
    constexpr std::size_t fractions_that_make_a_rule = 30;
    const double drop = column.fractions_in_a_row >= fractions_that_make_a_rule ? 2 : least_drop;
    return row.is_unended && column.index + 1 == row.cells.size() && is_whole_number(row.cells.back()) &&
           drop * std::abs(value) < std::abs(column.last_value);
  }

  std::optional<double> value_in(const CsvRow& row, Column& column) {
    const std::string_view text = row.cell(column.index);
    if (column.content == Column::Content::words || is_blank_value(text)) {
      return std::nullopt;
    }
    const Cell cell = split_cell(text);
    const auto unit = cell.unit ? cell.unit : column.unit;
    const auto number = file_.number(row, cell.number);
    if (column.content == Column::Content::unknown) {
      if (!number && column.unit.value_or(unknown_unit) == unknown_unit) {
        column.content = Column::Content::words;
        words_reason_ = fmt::format("column {} starts with {} on line {}, which is not a number",
                                    quote(column.key), quote(text), row.line);
        return std::nullopt;
      }
      column.content = Column::Content::numbers;
      column.unit = column.unit ? column.unit : unit;
      visitor_.on_channel(
          {.key = column.key, .unit = std::string(column.unit.value_or(ColumnUnit{}).stored)});
    }
    if (!number || unit.value_or(ColumnUnit{}).stored != column.unit.value_or(ColumnUnit{}).stored) {
      file_.refuse(row, "{} in column {} is not a number; fix it, or leave the cell empty", quote(text),
                   quote(column.key));
    }
    return *number * unit.value_or(ColumnUnit{}).factor;
  }

  CsvFile& file_;
  const ReadingsVisitor& visitor_;
  CsvRow titles_;
  CsvRow units_;
  TimeColumn time_{0, std::nullopt};
  std::size_t width_ = 0;
  std::vector<Column> columns_;
  MixedRows mixed_rows_;
  bool has_values_ = false;
  /// The reason that the latest column of words was not read as numbers, for a message.
  std::string words_reason_;
  std::vector<Instant> empty_rows_;
};

}  // namespace

ReadingsSummary read_readings_file(CsvFile& file, const ReadingsVisitor& visitor) {
  ReadingsParser parser(file, visitor);
  file.read_rows([&](const CsvRow& row) { parser.take(row); });
  return parser.finish();
}

}  // namespace wattbench
