#include "formats/logs/supply_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "formats/tables/csv_file.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {

std::vector<SupplyPoint> read_supply_file(const std::filesystem::path& path) {
  InputFile input(path);
  CsvFile file(input, {});
  std::vector<SupplyPoint> points;
  std::vector<std::string> titles;
  file.read_rows([&](const CsvRow& row) {
    std::vector<std::string> cells = row.cells.size() == 1 ? split(row.cells.front(), ' ') : row.cells;
    std::erase(cells, "");
    const auto watts_in = [&](std::size_t column) -> std::optional<double> {
      const Cell cell = split_cell(cells[column]);
      const auto number = file.number(row, cell.number);
      const ColumnUnit unit = cell.unit.value_or(
          titles.empty() ? ColumnUnit{"W"} : parse_heading(titles[column]).unit.value_or(ColumnUnit{"W"}));
      const double watts = number.value_or(NAN) * unit.factor;
      return unit.stored == "W" && std::isfinite(watts) ? std::optional(watts) : std::nullopt;
    };
    const bool holds_number = row.cells.size() == 1
                                  ? cells.size() > 1 && file.number(row, cells.front())
                                  : std::ranges::any_of(cells, [&](const std::string& cell) {
                                      return file.number(row, cell).has_value();
                                    });
    if (cells.size() == 2 && watts_in(0) && watts_in(1)) {
      points.push_back({*watts_in(0), *watts_in(1)});
    } else if (!row.is_comment() && cells != titles && (!points.empty() || holds_number)) {
      file.refuse(row,
                  "a supply's curve has two numbers in each row: its input and its output, both in watts");
    } else if (points.empty() && cells.size() == 2) {
      titles = cells;
    }
  });
  const auto gains =
      std::ranges::count_if(points, [](SupplyPoint point) { return point.output_w > point.input_w; });
  if (gains > 0 && gains < std::ssize(points)) {
    throw InputError("in {} neither column is always the larger, as a supply's input must be", file.name());
  }
  for (SupplyPoint& point : points) {
    point = {std::min(point.output_w, point.input_w), std::max(point.output_w, point.input_w)};
  }
  return points;
}

}  // namespace wattbench
