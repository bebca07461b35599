#include "formats/logs/table_columns.hpp"

#include <algorithm>
#include <map>

#include "base/text/text.hpp"
#include "formats/logs/readings_file.hpp"

namespace wattbench {
namespace {

/// Numbers the titles that occur more than once. To use such a title without its number would be a guess.
std::vector<std::string> column_names(const CsvFile& file, const TableLayout& layout, ColumnFaults& faults) {
  std::vector<std::string> names;
  std::map<std::string, int> counts;
  for (std::size_t index = 0; index < layout.width(); ++index) {
    const std::string number = std::to_string(file.options().period ? index + 1 : index);
    const std::string title =
        layout.titles().cells.empty() ? number : printable(layout.titles().cells[index]);
    names.push_back(layout.is_time(index) ? "" : title);
    ++counts[to_lower(names.back())];
  }
  std::map<std::string, int> seen;
  std::set<std::string> taken;
  for (std::string& name : names) {
    if (const std::string key = to_lower(name); !name.empty() && counts[key] > 1) {
      faults.note(name, file.located(layout.titles(),
                                     fmt::format("{} columns are called {}; choose one by its number, as in "
                                                 "--channel {}",
                                                 counts[key], quote(name), shell_word(name + " #1"))));
      name += fmt::format(" #{}", ++seen[key]);
    }
    name = name.empty() ? name : take_unique_name(name, taken);
  }
  return names;
}

LogColumn describe_column(const TableLayout& layout, std::size_t index, const std::string& name) {
  const std::string_view title = layout.titles().cell(index);
  const Heading heading = parse_heading(title);
  const auto in_units_row = unit_named(layout.units().cell(index));
  LogColumn column{
      .index = index,
      .name = name,
      .unit = in_units_row ? in_units_row : heading.unit,
      .marks_simulated = equal_ignoring_case(name, "simulated") || equal_ignoring_case(name, "sim"),
      .label = label_of_title(title)};
  if (!column.unit) {
    // OEM boards, and many people, give these names to watts.
    const std::string stem = heading.stem.substr(0, heading.stem.find_last_not_of("0123456789") + 1);
    column.unit =
        stem == "p" || stem == "ct" || stem == "power" ? std::optional(ColumnUnit{"W"}) : std::nullopt;
    column.takes_unit_from_row = stem == "power" || stem == "value" || stem == "state" || stem == "reading";
  }
  return column;
}

}  // namespace

TableColumns::TableColumns(const CsvFile& file, const TableLayout& layout,
                           const std::vector<std::string>& sensor_titles, ColumnFaults& faults) {
  if (layout.width() > most_channels_in_log) {
    throw InputError("{} has more columns than the limit of {}", file.name(), most_channels_in_log);
  }
  unit_index_ = find_column(layout.titles().cells,
                            {"unit", "units", "unitofmeasurement", "attributesunitofmeasurement"});
  const std::vector<std::string> names = column_names(file, layout, faults);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!names[index].empty()) {
      readings_.push_back(describe_column(layout, index, names[index]));
      if (readings_.back().label == MixedRows::Label::sensor) {
        sensor_name_indices_.push_back(index);
      }
    }
  }
  for (const std::string& title : sensor_titles) {
    const auto found = std::ranges::find_if(
        readings_, [&](const LogColumn& column) { return is_column_called(column.name, title); });
    if (found == readings_.end()) {
      file.refuse(layout.titles(),
                  "there is no column {} to name each row's sensor; the columns are: {:.1000}", quote(title),
                  printable(join(layout.titles().cells)));
    }
    sensors_.push_back(*found);
    sensor_name_indices_.push_back(found->index);
    readings_.erase(found);
  }
}

std::string TableColumns::sensor_of(const CsvRow& row) const {
  std::vector<std::string> parts;
  for (const LogColumn& column : sensors_) {
    const std::string_view cell = row.cell(column.index);
    // A bare number would say little, so it follows its title, as in outlet3.
    parts.push_back((cell.empty() || is_whole_number(cell) ? column.name : "") + printable(composed(cell)));
  }
  return join(parts, "/");
}

std::optional<ColumnUnit> TableColumns::unit_in(const CsvRow& row) const {
  if (unit_index_ && !is_blank_value(row.cell(*unit_index_))) {
    return unit_named(row.cell(*unit_index_)).value_or(unknown_unit);
  }
  for (const std::size_t index : sensor_name_indices_) {
    // One letter at the end of a name, as in "plug_a" or "wing_w", need not be a unit.
    const std::string_view name = row.cell(index);
    const bool ends_in_letter = name.size() < 2 || name.find_last_of("_ ") == name.size() - 2;
    if (const auto unit = ends_in_letter ? std::nullopt : parse_heading(name).unit;
        unit && (unit->stored.starts_with('W') || unit->stored == "J" || name.ends_with(']') ||
                 (name.ends_with(')') && unit != unknown_unit))) {
      return unit;
    }
  }
  return std::nullopt;
}

std::string take_unique_name(const std::string& name, std::set<std::string>& taken) {
  std::string unique = name;
  for (int number = 2; !taken.insert(unique).second; ++number) {
    unique = fmt::format("{} #{}", name, number);
  }
  return unique;
}

}  // namespace wattbench
