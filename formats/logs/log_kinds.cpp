#include <algorithm>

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

}  // namespace

bool is_timed_json(const InputFile& input) {
  const auto syntax = json_syntax(input);
  try {
    const std::vector<CsvRow> rows = syntax ? first_rows_of(input, *syntax) : std::vector<CsvRow>{};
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
