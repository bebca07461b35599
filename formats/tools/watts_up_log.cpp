#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "formats/tables/time_column.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

/// A record is "#d,-,18," and then tenths of a watt, tenths of a volt, milliamperes and more, up to a
/// semicolon. A damaged record keeps its place in the count of periods, and has no values.
TitledCells read_watts_up_record(std::string_view line) {
  TitledCells row;
  if (!line.starts_with("#d,")) {
    return row;
  }
  const std::vector<std::string> fields = split(line, ',');
  const bool is_whole = fields.size() > 5 && trim(line).ends_with(';') &&
                        to_number(fields[2]) == static_cast<double>(fields.size() - 3);
  const auto add = [&](std::string_view title, std::size_t field, double steps_per_unit) {
    const auto steps = is_whole ? to_number(fields[field]) : std::nullopt;
    row.add(title, steps ? fmt::format("{}", *steps / steps_per_unit) : "null");
  };
  add("Power (W)", 3, 10);
  add("Voltage (V)", 4, 10);
  add("Current (A)", 5, 1000);
  return row;
}

/// A line of the logger has the date, the time, the seconds since it started, watts, volts and amperes.
TitledCells read_watts_up_line(std::string_view line) {
  const std::vector<std::string_view> words = words_in_line(line);
  TitledCells row{.titles = {"time", "Power (W)", "Voltage (V)", "Current (A)"}};
  if (words.size() > 1) {
    row.cells.push_back(fmt::format("{} {}", words[0], words[1]));
  }
  if (words.size() > 3) {
    row.cells.insert(row.cells.end(), words.begin() + 3, words.end());
  }
  return row;
}

/// The logger writes no heading. Its lines are known by their numbers of decimals, by a mains voltage, and by
/// watts that do not exceed volts times amperes.
bool is_watts_up_line(std::string_view line) {
  const std::vector<std::string_view> words = words_in_line(line);
  const auto number = [&](std::size_t index, std::size_t decimals) {
    const std::size_t point = words[index].find('.');
    const std::size_t written = point == std::string_view::npos ? 0 : words[index].size() - point - 1;
    return written == decimals ? to_number(words[index]).value_or(NAN) : NAN;
  };
  return words.size() == 6 && looks_like_date_or_clock(words[0]) && looks_like_date_or_clock(words[1]) &&
         number(2, 0) >= 0 && number(4, 1) > 80 && number(4, 1) < 270 &&
         number(3, 1) <= 1.1 * number(4, 1) * number(5, 3) + 1;
}

}  // namespace

std::optional<TableSyntax> watts_up_syntax(std::string_view start) {
  constexpr std::size_t bytes_judged = 4096;
  std::string text(start.substr(0, bytes_judged));
  std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines = split(text, '\n');
  std::erase(lines, "");
  if (std::ranges::any_of(lines, [](const std::string& line) { return line.starts_with("#d,-,"); })) {
    return line_syntax(',', read_watts_up_record);
  }
  const bool has_heading = std::ranges::any_of(lines, [](const std::string& line) {
    return words_in_line(line).size() > 4 && line.find_first_of("0123456789") == std::string::npos;
  });
  if (!has_heading && 2 * std::ranges::count_if(lines, is_watts_up_line) > std::ssize(lines)) {
    return line_syntax(' ', read_watts_up_line);
  }
  return std::nullopt;
}

}  // namespace wattbench
