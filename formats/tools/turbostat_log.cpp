#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

/// Which rows summarise the system. The others are those of single packages, cores and CPUs.
enum class TurbostatSummary : std::uint8_t { every_row, rows_with_dashes, first_under_heading };

bool is_turbostat_power(std::string_view title) {
  return title == "PkgWatt" || title == "CorWatt" || title == "RAMWatt" || title == "SysWatt";
}

bool is_turbostat_topology(std::string_view title) {
  constexpr std::array<std::string_view, 5> titles{"Package", "Node", "Die", "Core", "CPU"};
  return std::ranges::count(titles, title) > 0;
}

/// turbostat separates its columns by tabs, which become spaces when they are copied from a terminal.
std::vector<std::string> turbostat_cells(std::string_view line) {
  if (line.find('\t') != std::string_view::npos) {
    return split(line, '\t');
  }
  const std::vector<std::string_view> words = words_in_line(line);
  return {words.begin(), words.end()};
}

class TurbostatReader {
 public:
  explicit TurbostatReader(TurbostatSummary summary) : summary_(summary) {}

  TitledCells operator()(std::string_view line) {
    std::vector<std::string> cells = turbostat_cells(line);
    if (std::ranges::any_of(cells, is_turbostat_power)) {
      titles_ = std::move(cells);
      is_first_ = true;
      return {};
    }
    // The lines that describe the machine come before each run's first heading.
    const bool is_row = !titles_.empty() && !cells.empty() &&
                        (cells.front() == "-" || cells.front().find_first_of("0123456789") == 0) &&
                        cells.back() != "sec";
    if (!is_row || !is_summary(cells, std::exchange(is_first_, false))) {
      return {};
    }
    return {titles_, std::move(cells)};
  }

 private:
  [[nodiscard]] bool is_summary(const std::vector<std::string>& cells, bool is_first) const {
    if (summary_ != TurbostatSummary::rows_with_dashes) {
      return is_first || summary_ == TurbostatSummary::every_row;
    }
    const auto column =
        static_cast<std::size_t>(std::ranges::find_if(titles_, is_turbostat_topology) - titles_.begin());
    return column == titles_.size() || (column < cells.size() && cells[column] == "-");
  }

  TurbostatSummary summary_;
  std::vector<std::string> titles_;
  bool is_first_ = false;
};

std::vector<CsvRow> turbostat_rows(std::string_view start, TurbostatSummary summary) {
  return line_syntax('\t', TurbostatReader(summary)).make_splitter()->feed(start);
}

/// Without a column of CPUs, a summary shows only by being the sum of the other rows under its heading.
bool first_row_is_sum(const std::vector<CsvRow>& rows, const std::vector<CsvRow>& first_rows) {
  // Each list starts with the heading.
  const std::size_t end_line = first_rows.size() > 2 ? first_rows[2].line : rows.back().line + 1;
  const std::vector<std::string>& titles = rows.front().cells;
  const auto column =
      static_cast<std::size_t>(std::ranges::find_if(titles, is_turbostat_power) - titles.begin());
  const double first_w = to_number(rows[1].cell(column)).value_or(0);
  double rest_w = first_w;
  double rounding_w = 0.005;
  for (std::size_t index = 2; index < rows.size() && rows[index].line < end_line; ++index) {
    rest_w -= to_number(rows[index].cell(column)).value_or(0);
    rounding_w += 0.005;
  }
  return first_w > 0 && std::abs(rest_w) <= rounding_w + 1e-9;
}

}  // namespace

std::optional<TableSyntax> turbostat_syntax(std::string_view start) {
  using enum TurbostatSummary;
  const std::vector<CsvRow> rows =
      start.find("Watt") == std::string_view::npos ? std::vector<CsvRow>{} : turbostat_rows(start, every_row);
  if (rows.empty()) {
    return std::nullopt;
  }
  TurbostatSummary summary = every_row;
  if (std::ranges::any_of(rows.front().cells, is_turbostat_topology)) {
    summary = turbostat_rows(start, rows_with_dashes).empty() ? every_row : rows_with_dashes;
  } else if (first_row_is_sum(rows, turbostat_rows(start, first_under_heading))) {
    summary = first_under_heading;
  }
  return line_syntax(start.find('\t') == std::string_view::npos ? ' ' : '\t', TurbostatReader(summary));
}

}  // namespace wattbench
