#include <algorithm>

#include "base/text/text.hpp"
#include "formats/logs/readings_file.hpp"
#include "formats/logs/table_layout.hpp"
#include "formats/tables/json_records.hpp"
#include "formats/tables/spaced_columns.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

/// These tools write on a timer, however their rows look.
LogSummary read_tool_log(CsvFile& file, const ReadingsVisitor& visitor) {
  LogSummary summary = read_readings_file(file, visitor);
  summary.readings.reports_on_change = false;
  return summary;
}

/// Whether one of the first lines starts with the title of a time, and a number starts the next.
bool has_spaced_time_title(std::string_view start) {
  constexpr std::size_t bytes_judged = 4096;
  const std::vector<std::string> lines = split(start.substr(0, bytes_judged), '\n');
  return std::ranges::adjacent_find(lines, [](std::string_view line, std::string_view next) {
           const std::vector<std::string_view> words =
               words_in_line(line.substr(line.starts_with('#') ? 1 : 0));
           return words.size() > 1 && find_time_title({std::string(words.front())}) &&
                  next.find_first_of("0123456789") == 0;
         }) != lines.end();
}

}  // namespace

bool has_time_title(const InputFile& input) {
  const auto syntax = json_syntax(input);
  if (!syntax) {
    return has_spaced_time_title(input.start());
  }
  try {
    const std::vector<CsvRow> rows = first_rows_of(input, *syntax);
    return !rows.empty() && find_time_title(rows.front().cells);
  } catch (const InputError&) {
    // Some boards print invalid JSON, which their decoder skips.
    return false;
  }
}

LogSummary read_log(InputFile& input, const TableOptions& options, const ReadingsVisitor& visitor) {
  if (const auto syntax = json_syntax(input)) {
    CsvFile file(input, options, *syntax);
    if (file.first_rows().empty()) {
      throw InputError(
          "{} is JSON without records of readings; it needs an object for each reading, as in "
          R"([{{"time": 0.5, "power_w": 80}}])",
          input.name());
    }
    return read_readings_file(file, visitor);
  }
  if (const auto syntax = tegrastats_syntax(input.start())) {
    CsvFile file(input, options, *syntax);
    file.assume_date_order(DateOrder::month_first);
    return read_tool_log(file, visitor);
  }
  for (const auto syntax_of : {turbostat_syntax, powermetrics_syntax, watts_up_syntax}) {
    if (const auto syntax = syntax_of(input.start())) {
      CsvFile file(input, options, *syntax);
      return read_tool_log(file, visitor);
    }
  }
  CsvFile file(input, options);
  if (is_ptdaemon_file(file)) {
    return read_ptdaemon_file(file, visitor);
  }
  if (const auto syntax = spaced_syntax(input, file)) {
    CsvFile spaced(input, options, *syntax);
    return read_readings_file(spaced, visitor);
  }
  return is_nvidia_smi_file(file) ? read_nvidia_smi_file(file, visitor) : read_readings_file(file, visitor);
}

}  // namespace wattbench
