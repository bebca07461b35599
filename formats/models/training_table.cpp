#include "formats/models/training_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {
namespace {

constexpr std::size_t most_table_inputs = 128;
/// Larger values would overflow when the fitter multiplies them.
constexpr double largest_table_value = 1e30;
constexpr double least_table_w = 1e-9;

struct TimedTrainingRow {
  std::string machine;
  double time_s = 0;
  TrainingRow row;
};

/// Finds `t_s`, or the same title with another unit of time. A temperature, `t_c`, is an input.
std::optional<std::size_t> time_column_in(const std::vector<std::string>& titles) {
  const auto found = std::ranges::find_if(titles, [](const std::string& title) {
    const Heading heading = parse_heading(title);
    return heading.stem == "t" && (!heading.unit || heading.unit->stored == "s");
  });
  return found == titles.end() ? std::nullopt
                               : std::optional(static_cast<std::size_t>(found - titles.begin()));
}

/// A spreadsheet may have changed the case of a counter's name. Its device's name is left as it is.
std::string input_name_of(const std::string& title) {
  const CounterInfo info = counter_info(to_lower(title));
  if (info.component.empty()) {
    return composed(title);
  }
  return counter_name(info.component, title.substr(info.component.size() + 1, info.device.size()),
                      info.quantity);
}

/// Takes a table's rows one by one. The titles are the first row that names `group` and `watts`.
class TrainingTableReader {
 public:
  TrainingTableReader(const CsvFile& file, const TrainingTableOptions& options)
      : file_(file), options_(options) {}

  void take(const CsvRow& row) {
    if (titles_.empty()) {
      take_titles(row);
    } else if (row.cells != titles_ && !is_remark(row)) {
      take_values(row);
    }
  }

  std::vector<TimedTrainingRow> finish(const Notice& notice) {
    if (titles_.empty()) {
      throw InputError("{} has no row of titles with the columns `group` and `watts`", file_.name());
    }
    for (const InputColumn& input : inputs_) {
      settle(input);
    }
    drop_summary_rows(notice);
    if (rows_.empty()) {
      throw InputError("{} has no row with a number for `watts` and for each input", file_.name());
    }
    if (incomplete_rows_ > 0) {
      notice(fmt::format("Left out {} of {} with a blank cell for the watts or an input.",
                         count_of(incomplete_rows_, "row"), file_.name()));
    }
    return std::move(rows_);
  }

 private:
  struct InputColumn {
    std::size_t index = 0;
    std::string name;
    std::size_t numbers = 0;
    std::size_t texts = 0;
    CsvRow first_with_text;
  };

  /// A group's name may start with #, so a comment is a row that also lacks a number for its watts.
  [[nodiscard]] bool is_remark(const CsvRow& row) const {
    return row.is_comment() && !file_.number(row, split_cell(row.cell(watts_)).number);
  }

  /// A spreadsheet's total or average, below the table, would be fitted as if it were a workload.
  void drop_summary_rows(const Notice& notice) {
    constexpr std::array<std::string_view, 6> names{"total",   "totals", "grandtotal",
                                                    "average", "avg",    "mean"};
    while (!rows_.empty()) {
      const std::string group = rows_.back().row.group;
      const auto is_in_group = [&](const TimedTrainingRow& timed) { return timed.row.group == group; };
      if (std::ranges::count(names, parse_heading(group).stem) == 0 ||
          std::ranges::count_if(rows_, is_in_group) > 1) {
        return;
      }
      notice(fmt::format(
          "Left out the row {} at the end of {}, as a summary. If it is a workload, rename its group.",
          quote(group), file_.name()));
      rows_.pop_back();
    }
  }

  void take_titles(const CsvRow& row) {
    const auto group = find_column(row.cells, {"group"});
    const auto watts = find_column(row.cells, {"watts"});
    if (!group || !watts) {
      return;
    }
    titles_ = row.cells;
    group_ = *group;
    watts_ = *watts;
    machine_ = find_column(titles_, {"machine"});
    time_ = time_column_in(titles_);
    if (options_.average && !time_) {
      file_.refuse(row, "rows can be averaged only if there is a column `t_s` with their times in seconds");
    }
    choose_inputs(row);
  }

  void choose_inputs(const CsvRow& row) {
    std::map<std::string, InputColumn> columns;
    std::set<std::string> seen_titles;
    for (std::size_t index = 0; index < titles_.size(); ++index) {
      const std::string& title = titles_[index];
      if (!title.empty() && !seen_titles.insert(folded(title)).second) {
        file_.refuse(row, "two columns have the title {}", quote(title));
      }
      if (!title.empty() && index != group_ && index != watts_ && index != machine_ && index != time_) {
        columns[folded(title)] = {.index = index, .name = input_name_of(title)};
      }
    }
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const auto& [key, column] : columns) {
      names.push_back(column.name);
    }
    for (const std::string& name : options_.inputs.empty() ? names : options_.inputs) {
      const auto column = columns.find(folded(name));
      if (column == columns.end()) {
        file_.refuse(row, "there is no column for the input {}; the inputs here are {:.1000}", quote(name),
                     names.empty() ? "none" : printable(join(names)));
      }
      inputs_.push_back({.index = column->second.index, .name = name});
    }
    if (inputs_.size() > most_table_inputs) {
      file_.refuse(row, "there are more than the limit of {} inputs; choose some with --inputs",
                   most_table_inputs);
    }
  }

  /// Reads a number in `unit`. The cell or its column's title may give another unit of the same quantity.
  [[nodiscard]] double amount_in(const CsvRow& row, std::size_t column, std::string_view unit) const {
    const Cell cell = split_cell(row.cell(column));
    const ColumnUnit written =
        cell.unit.value_or(parse_heading(titles_[column]).unit.value_or(ColumnUnit{unit}));
    const auto number = file_.number(row, cell.number);
    if (!number || written.stored != unit || std::abs(*number) > largest_table_value) {
      file_.refuse(row, "the column {} needs a number in {}, and has {}", quote(titles_[column]), unit,
                   quote(row.cell(column)));
    }
    return *number * written.factor;
  }

  [[nodiscard]] std::string name_in(const CsvRow& row, std::size_t column) const {
    if (row.cell(column).empty()) {
      file_.refuse(row, "the column {} is blank; every row needs a name there", quote(titles_[column]));
    }
    return composed(row.cell(column));
  }

  CounterValues inputs_in(const CsvRow& row) {
    CounterValues values;
    for (InputColumn& input : inputs_) {
      if (is_blank_value(row.cell(input.index))) {
        continue;
      }
      const Cell cell = split_cell(row.cell(input.index));
      if (const auto number = file_.number(row, cell.number);
          number && std::abs(*number) <= largest_table_value) {
        values[input.name] = *number * (cell.unit ? cell.unit->factor : 1);
        ++input.numbers;
      } else if (input.texts++ == 0) {
        input.first_with_text = row;
      }
    }
    return values;
  }

  void take_values(const CsvRow& row) {
    if (row.cells.size() > titles_.size()) {
      file_.refuse(row, "this row has {} cells, but there are only {} titles", row.cells.size(),
                   titles_.size());
    }
    CounterValues inputs = inputs_in(row);
    const auto is_lacking = [&](const std::string& name) { return !inputs.contains(name); };
    if (is_blank_value(row.cell(watts_)) || std::ranges::any_of(options_.inputs, is_lacking)) {
      ++incomplete_rows_;
      return;
    }
    const double watts = amount_in(row, watts_, "W");
    if (watts < least_table_w) {
      file_.refuse(row, "the watts must be above zero; leave the cell blank if the meter gave no reading");
    }
    rows_.push_back({.machine = machine_ ? name_in(row, *machine_) : "",
                     .time_s = options_.average ? amount_in(row, *time_, "s") : 0,
                     .row = {name_in(row, group_), watts, std::move(inputs)}});
  }

  /// A column that is mostly text is no input. In any other column, text is a mistake.
  void settle(const InputColumn& input) {
    if (input.texts == 0) {
      return;
    }
    if (input.numbers > input.texts || !options_.inputs.empty()) {
      file_.refuse(input.first_with_text, "the input {} needs a plain number, and has {}", quote(input.name),
                   quote(input.first_with_text.cell(input.index)));
    }
    for (TimedTrainingRow& timed : rows_) {
      timed.row.inputs.erase(input.name);
    }
  }

  const CsvFile& file_;
  const TrainingTableOptions& options_;
  std::vector<std::string> titles_;
  std::size_t group_ = 0;
  std::size_t watts_ = 0;
  std::optional<std::size_t> machine_;
  std::optional<std::size_t> time_;
  std::vector<InputColumn> inputs_;
  std::vector<TimedTrainingRow> rows_;
  std::size_t incomplete_rows_ = 0;
};

/// Averages each input over the rows that have it.
TimedTrainingRow mean_of_timed_rows(const std::vector<const TimedTrainingRow*>& rows) {
  TimedTrainingRow mean{rows.front()->machine, rows.front()->time_s, {.group = rows.front()->row.group}};
  std::map<std::string, double> counts;
  for (const TimedTrainingRow* timed : rows) {
    mean.row.watts += timed->row.watts / static_cast<double>(rows.size());
    for (const auto& [name, value] : timed->row.inputs) {
      double& mean_value = mean.row.inputs[name];
      mean_value += (value - mean_value) / ++counts[name];
    }
  }
  return mean;
}

/// A row joins the latest window of its group if it is less than `window_s` from that window's first row. A
/// gap, or a clock that starts again for the next run, therefore begins a new window.
std::vector<TimedTrainingRow> averaged_over(const std::vector<TimedTrainingRow>& rows, double window_s) {
  constexpr double rounding_s = 1e-6;
  std::vector<std::vector<const TimedTrainingRow*>> windows;
  std::map<std::pair<std::string, std::string>, std::size_t> latest;
  for (const TimedTrainingRow& timed : rows) {
    const auto [entry, is_new] = latest.try_emplace({timed.machine, timed.row.group});
    if (is_new || std::abs(timed.time_s - windows[entry->second].front()->time_s) >= window_s - rounding_s) {
      entry->second = windows.size();
      windows.emplace_back();
    }
    windows[entry->second].push_back(&timed);
  }
  std::vector<TimedTrainingRow> means;
  std::ranges::transform(windows, std::back_inserter(means), mean_of_timed_rows);
  return means;
}

}  // namespace

std::vector<MachineRows> read_training_table(const std::filesystem::path& path,
                                             const TrainingTableOptions& options, const Notice& notice) {
  InputFile input(path);
  CsvFile file(input, {.decimal_mark = options.decimal_mark});
  TrainingTableReader reader(file, options);
  file.read_rows([&](const CsvRow& row) { reader.take(row); });
  std::vector<TimedTrainingRow> rows = reader.finish(notice);
  if (options.average) {
    rows = averaged_over(rows, to_seconds(*options.average));
  }
  std::vector<MachineRows> machines;
  std::map<std::string, std::size_t> indices;
  for (TimedTrainingRow& timed : rows) {
    const auto [entry, is_new] = indices.try_emplace(timed.machine, machines.size());
    if (is_new) {
      machines.push_back({.machine = timed.machine});
    }
    machines[entry->second].rows.push_back(std::move(timed.row));
  }
  return machines;
}

}  // namespace wattbench
