#include "formats/logs/readings_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "formats/logs/table_columns.hpp"
#include "formats/logs/table_layout.hpp"

namespace wattbench {
namespace {

/// The cells of one column in the rows of one sensor.
struct LogChannel {
  std::string key;
  std::optional<ColumnUnit> unit;
  enum class Content : std::uint8_t { unknown, numbers, words } content = Content::unknown;
  bool is_announced = false;
  double last_value = 0;
  /// How many numbers in a row, up to the last, were written with a fraction.
  std::size_t fractions_in_a_row = 0;
  /// How many numbers have followed, in a column that started with a word.
  std::size_t unread_numbers = 0;
};

/// The rows of one sensor. In most tables, these are all the rows.
struct LogSensor {
  std::string name;
  TimeColumn time;
  std::map<std::string, LogChannel> channels;
  /// The channel of each column, under the heading whose number is `heading_number`.
  std::vector<LogChannel*> by_column;
  std::size_t heading_number = 0;
  MixedRows mixed_rows;
  std::int64_t rows = 0;
  std::int64_t tied_rows = 0;
  std::optional<Instant> last_time;
  std::vector<Instant> empty_rows;
};

/// How a table with a row for each sensor is turned into channels.
struct SensorPlan {
  std::vector<std::string> sensor_titles;
  /// The only column of numbers, if there is just one. Its channels take the bare names of their sensors.
  std::string value_title;
};

/// Many whole files lack the last line break. A number that was cut before its decimal mark is also much
/// smaller than the one before. A smaller drop is enough where the column's other numbers all have a
/// fraction.
bool is_cut_number(const CsvRow& row, std::size_t index, const LogChannel& channel, double value) {
  constexpr double least_drop = 5;
  constexpr std::size_t fractions_that_make_a_rule = 30;
  const double drop = channel.fractions_in_a_row >= fractions_that_make_a_rule ? 2 : least_drop;
  return row.is_unended && index + 1 == row.cells.size() && is_whole_number(row.cells.back()) &&
         drop * std::abs(value) < std::abs(channel.last_value);
}

class ReadingsParser {
 public:
  ReadingsParser(const CsvFile& file, SensorPlan plan, const ReadingsVisitor& visitor)
      : file_(file), plan_(std::move(plan)), visitor_(visitor), layout_(file) {}

  void take(const CsvRow& row) {
    const TableLayout::Role role = layout_.take(row);
    if (role == TableLayout::Role::first_under_heading) {
      columns_ = TableColumns(file_, layout_, plan_.sensor_titles, summary_.faults);
      ++headings_;
    }
    if (role != TableLayout::Role::other) {
      take_data(row, sensor_of(row));
    }
  }

  [[nodiscard]] LogSummary finish() {
    close_frame();
    if (const auto warning = layout_.finish()) {
      summary_.readings.warnings.push_back(*warning);
    }
    check_one_sensor_each();
    for (auto& [name, sensor] : sensors_) {
      finish_sensor(sensor);
    }
    if (!has_values_) {
      refuse_as_empty();
    }
    summary_.readings.period = file_.options().period;
    // Home Assistant's history has these titles, and a row only when a value changes.
    if (const std::string stem = parse_heading(layout_.titles().cell(layout_.time().index())).stem;
        stem == "lastchanged" || stem == "lastupdated") {
      summary_.readings.reports_on_change = true;
    } else if (layout_.has_sessions()) {
      summary_.readings.reports_on_change = false;
    }
    return std::move(summary_);
  }

  /// A column that tells apart rows which have so far been taken as one sensor's.
  [[nodiscard]] std::optional<std::string> further_sensor_title() const {
    for (const auto& [name, sensor] : sensors_) {
      if (auto title = sensor.mixed_rows.sensor_column()) {
        return title;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] const std::set<std::string>& titles_of_numbers() const { return titles_of_numbers_; }

 private:
  LogSensor& sensor_of(const CsvRow& row) {
    const std::string name = columns_.sensor_of(row);
    auto found = sensors_.find(name);
    if (found == sensors_.end()) {
      found = sensors_.emplace(name, LogSensor{.name = name, .time = layout_.time()}).first;
    }
    LogSensor& sensor = found->second;
    if (std::exchange(sensor.heading_number, headings_) != headings_) {
      sensor.time.move_to(layout_.time());
      sensor.by_column.clear();
      for (const LogColumn& column : columns_.readings()) {
        sensor.by_column.push_back(&channel_of(sensor, column));
      }
    }
    // Columns of words count too, because each takes memory.
    if (std::max(keys_.size(), sensors_.size()) > 16 * most_channels_in_log) {
      refuse_as_too_wide(row);
    }
    return sensor;
  }

  LogChannel& channel_of(LogSensor& sensor, const LogColumn& column) {
    const auto [entry, is_new] = sensor.channels.try_emplace(column.name);
    if (is_new) {
      const std::string in_sensor =
          column.name == plan_.value_title ? sensor.name : sensor.name + "/" + column.name;
      entry->second.key = take_unique_name(sensor.name.empty() ? column.name : in_sensor, keys_);
    }
    return entry->second;
  }

  void take_data(const CsvRow& row, LogSensor& sensor) {
    Frame frame;
    for (std::size_t index = 0; index < sensor.by_column.size(); ++index) {
      const LogColumn& column = columns_.readings()[index];
      LogChannel& channel = *sensor.by_column[index];
      const std::string_view text = row.cell(column.index);
      frame.simulated |= column.marks_simulated && file_.is_true(row, text);
      note_estimate(row, column, frame);
      if (const auto value = value_in(row, column, channel)) {
        const bool is_cut = is_cut_number(row, column.index, channel, *value);
        frame.samples.push_back({channel.key, *value, is_cut ? "the file ends inside the number" : ""});
        channel.last_value = *value;
        channel.fractions_in_a_row = is_whole_number(text) ? 0 : channel.fractions_in_a_row + 1;
      }
      note_label(text, column, channel, sensor);
    }
    frame.arrived = time_of(row, sensor);
    if (frame.samples.empty()) {
      sensor.empty_rows.push_back(frame.arrived);
    } else {
      add_frame(std::move(frame), sensor.name);
    }
  }

  Instant time_of(const CsvRow& row, LogSensor& sensor) {
    ++sensor.rows;
    if (const auto period = file_.options().period) {
      sensor.mixed_rows.add_row(std::nullopt);
      return time_of_untimed_row(file_, row, sensor.rows);
    }
    try {
      const Instant time = sensor.time.read_in_order(file_, row);
      sensor.mixed_rows.add_row(time);
      sensor.tied_rows += std::exchange(sensor.last_time, time) == time ? 1 : 0;
      return time;
    } catch (const InputError&) {
      if (sensor.time.has_turned_back()) {
        sensor.mixed_rows.note_restart();
        check_one_sensor_each();
        if (may_lack_times(sensor)) {
          layout_.refuse_as_untimed();
        }
      }
      throw;
    }
  }

  /// Whether the supposed times are small numbers, under a title that does not call them times.
  [[nodiscard]] bool may_lack_times(const LogSensor& sensor) const {
    const Heading heading = parse_heading(layout_.titles().cell(0));
    return layout_.is_time_assumed() && !heading.unit && sensor.time.is_relative();
  }

  /// The rows that several sensors have for one time make one frame, so that their channels can be summed.
  void add_frame(Frame frame, const std::string& sensor) {
    has_values_ = true;
    if (!open_frame_ || open_frame_->arrived != frame.arrived || sensors_in_frame_.contains(sensor)) {
      close_frame();
      open_frame_ = std::move(frame);
    } else {
      std::ranges::move(frame.samples, std::back_inserter(open_frame_->samples));
      open_frame_->simulated |= frame.simulated;
      open_frame_->model_error = std::max(open_frame_->model_error, frame.model_error);
    }
    sensors_in_frame_.insert(sensor);
    if (plan_.sensor_titles.empty()) {
      close_frame();
    }
  }

  void close_frame() {
    if (open_frame_) {
      visitor_.on_frame(*std::exchange(open_frame_, std::nullopt));
    }
    sensors_in_frame_.clear();
  }

  /// Reads the columns with which an export marks a model's watts. A user's own column called "estimated" may
  /// hold watts, so only 1 and true count as the mark.
  void note_estimate(const CsvRow& row, const LogColumn& column, Frame& frame) const {
    const std::string_view text = row.cell(column.index);
    if (equal_ignoring_case(column.name, "estimated") &&
        (text == "1" || equal_ignoring_case(text, "true") || equal_ignoring_case(text, "yes"))) {
      frame.model_error = frame.model_error.value_or(0);
    } else if (frame.model_error && equal_ignoring_case(column.name, "model_error")) {
      frame.model_error = std::clamp(file_.number(row, text).value_or(0), 0.0, 1.0);
    }
  }

  void note_label(std::string_view text, const LogColumn& column, const LogChannel& channel,
                  LogSensor& sensor) const {
    if (file_.options().sensor_columns) {
      return;
    }
    if (channel.content == LogChannel::Content::words) {
      sensor.mixed_rows.add_label(column.name, text, column.label);
    } else if (!channel.unit && !column.takes_unit_from_row && sensor.by_column.size() > 1 &&
               channel.last_value == std::round(channel.last_value)) {
      // Larger numbers under a title such as "gpu" or "meter" may well be that device's readings.
      const bool is_index =
          column.label != MixedRows::Label::word && channel.last_value < limits::nodes_per_source;
      sensor.mixed_rows.add_label(column.name, text,
                                  is_index ? MixedRows::Label::index : MixedRows::Label::number);
    }
  }

  [[nodiscard]] std::optional<ColumnUnit> unit_of(const CsvRow& row, const LogColumn& column,
                                                  const LogChannel& channel) const {
    if (const Cell cell = split_cell(row.cell(column.index)); cell.unit && !cell.number.empty()) {
      return cell.unit;
    }
    // Beside a column called "power", one called "unit" may name the unit under test.
    if (const auto in_row = column.takes_unit_from_row ? columns_.unit_in(row) : std::nullopt;
        in_row && (!column.unit || in_row->stored == column.unit->stored)) {
      return in_row;
    }
    return column.unit ? column.unit : channel.unit;
  }

  std::optional<double> value_in(const CsvRow& row, const LogColumn& column, LogChannel& channel) {
    const std::string_view text = row.cell(column.index);
    if (is_blank_value(text)) {
      return std::nullopt;
    }
    if (channel.content == LogChannel::Content::words) {
      channel.unread_numbers += could_be_number(text) ? 1 : 0;
      return std::nullopt;
    }
    const auto unit = unit_of(row, column, channel);
    const auto number = summary_.faults.number(file_, row, channel.key, text);
    if (channel.content == LogChannel::Content::unknown) {
      const bool is_word = !could_be_number(text) && unit.value_or(unknown_unit) == unknown_unit;
      channel.content = is_word ? LogChannel::Content::words : LogChannel::Content::numbers;
      channel.unit = column.unit && !column.takes_unit_from_row ? column.unit : unit;
    }
    // A column of damaged numbers is still a channel, so that no other becomes the default in its place.
    if (channel.content == LogChannel::Content::numbers && !channel.is_announced &&
        text.find_first_of("0123456789") != std::string_view::npos) {
      announce(row, column, channel);
    }
    if (number && unit.value_or(ColumnUnit{}).stored != channel.unit.value_or(ColumnUnit{}).stored) {
      summary_.faults.note(channel.key,
                           file_.located(row, fmt::format("{} is not in the unit of column {}; fix it, or "
                                                          "leave the cell empty",
                                                          quote(text), quote(channel.key))));
      return std::nullopt;
    }
    return number ? std::optional(*number * unit.value_or(ColumnUnit{}).factor) : std::nullopt;
  }

  void announce(const CsvRow& row, const LogColumn& column, LogChannel& channel) {
    if (++announced_ > most_channels_in_log) {
      refuse_as_too_wide(row);
    }
    channel.is_announced = true;
    titles_of_numbers_.insert(column.name);
    visitor_.on_channel(
        {.key = channel.key, .unit = std::string(channel.unit.value_or(ColumnUnit{}).stored)});
  }

  void finish_sensor(LogSensor& sensor) {
    // A temperature or a count in the first column may never turn back, but it repeats its values.
    if (may_lack_times(sensor) && 2 * sensor.tied_rows > sensor.rows) {
      layout_.refuse_as_untimed();
    }
    summary_.readings.lacks_zone |= sensor.time.lacks_zone();
    for (const auto& [title, channel] : sensor.channels) {
      if (channel.content == LogChannel::Content::unknown) {
        summary_.faults.note(channel.key,
                             fmt::format("column {} of {} has no values", quote(channel.key), file_.name()));
      } else if (std::cmp_greater_equal(2 * channel.unread_numbers, sensor.rows)) {
        summary_.doubt_on_default = summary_.faults.fault_of(channel.key);
      } else if (channel.is_announced && !sensor.name.empty()) {
        summary_.empty_rows_by_channel[channel.key] = sensor.empty_rows;
      }
    }
    if (sensor.name.empty()) {
      summary_.readings.empty_rows = std::move(sensor.empty_rows);
    }
  }

  void check_one_sensor_each() const {
    if (const auto title = further_sensor_title()) {
      std::vector<std::string> titles = plan_.sensor_titles;
      titles.push_back(*title);
      throw InputError(
          "the rows of {} belong to several sensors, which column {} names; add --sensor-column {} to keep "
          "them apart, or --sensor-column none if they are all of one meter",
          file_.name(), quote(*title), shell_word(join(titles, ",")));
    }
  }

  [[noreturn]] void refuse_as_too_wide(const CsvRow& row) const {
    file_.refuse(row, "there are more channels than the limit of {}", most_channels_in_log);
  }

  [[noreturn]] void refuse_as_empty() const {
    for (const auto& [name, sensor] : sensors_) {
      for (const auto& [title, channel] : sensor.channels) {
        if (channel.content == LogChannel::Content::numbers) {
          summary_.faults.check(channel.key);
        }
      }
    }
    throw InputError("{}",
                     summary_.doubt_on_default.value_or(fmt::format(
                         "{} has no readings, because no column but the time holds a number", file_.name())));
  }

  const CsvFile& file_;
  SensorPlan plan_;
  const ReadingsVisitor& visitor_;
  TableLayout layout_;
  TableColumns columns_;
  std::size_t headings_ = 0;
  std::map<std::string, LogSensor> sensors_;
  std::set<std::string> keys_;
  std::size_t announced_ = 0;
  std::set<std::string> titles_of_numbers_;
  std::optional<Frame> open_frame_;
  std::set<std::string> sensors_in_frame_;
  bool has_values_ = false;
  LogSummary summary_;
};

/// Reads the first rows on trial, and again for each column that turns out to name sensors.
SensorPlan plan_sensors(const CsvFile& file) {
  constexpr std::size_t most_sensor_columns = 4;
  const ReadingsVisitor nobody{[](const ChannelTraits& /*channel*/) {}, [](const Frame& /*frame*/) {}};
  SensorPlan plan{.sensor_titles = file.options().sensor_columns.value_or(std::vector<std::string>{})};
  while (true) {
    ReadingsParser trial(file, plan, nobody);
    try {
      for (const CsvRow& row : file.first_rows()) {
        trial.take(row);
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the real reading reports what remains
    }
    const auto title = trial.further_sensor_title();
    if (!title || plan.sensor_titles.size() == most_sensor_columns) {
      plan.value_title = trial.titles_of_numbers().size() == 1 ? *trial.titles_of_numbers().begin() : "";
      return plan;
    }
    plan.sensor_titles.push_back(*title);
  }
}

}  // namespace

LogSummary read_readings_file(CsvFile& file, const ReadingsVisitor& visitor) {
  ReadingsParser parser(file, plan_sensors(file), visitor);
  file.read_rows([&](const CsvRow& row) { parser.take(row); });
  return parser.finish();
}

}  // namespace wattbench
