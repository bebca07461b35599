#include "formats/logs/phases_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

struct Columns {
  TimeColumn start;
  TimeColumn end;
  std::size_t condition;
  std::optional<std::size_t> block;
  std::vector<std::string> titles;
};

std::optional<Columns> columns_in(const CsvFile& file, const CsvRow& row) {
  std::map<std::string, TimeColumn> found;
  std::optional<std::string> repeated;
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    Heading heading = parse_heading(row.cells[index]);
    if (heading.stem.ends_with("time")) {
      heading.stem.resize(heading.stem.size() - 4);
    }
    if (!found.try_emplace(heading.stem, index, heading.unit).second && !heading.stem.empty()) {
      repeated = row.cells[index];
    }
  }
  if (!found.contains("start") || !found.contains("end") || !found.contains("condition")) {
    return std::nullopt;
  }
  if (repeated) {
    file.refuse(row, "two columns are called {}; rename one", quote(*repeated));
  }
  return Columns{found.at("start"), found.at("end"), found.at("condition").index(),
                 found.contains("block") ? std::optional(found.at("block").index()) : std::nullopt,
                 row.cells};
}

/// Gives each condition the spelling that it first had.
class Spellings {
 public:
  explicit Spellings(const std::string& baseline) {
    for (const std::string& known :
         {baseline, std::string(idle_condition), std::string(awake_condition), std::string("awake.gpu")}) {
      first_.try_emplace(folded(known), known);
    }
  }

  std::string of(std::string_view condition) {
    std::vector<std::string> loads = names_joined_in(condition);
    if (loads.size() < 2) {
      return first_.try_emplace(folded(condition), composed(condition)).first->second;
    }
    for (std::string& load : loads) {
      load = of(load);
    }
    const std::string written = join(loads, "+");
    std::ranges::sort(loads);
    return first_.try_emplace(join(loads, "+"), written).first->second;
  }

 private:
  std::map<std::string, std::string> first_;
};

std::optional<int> block_in(const CsvFile& file, const CsvRow& row, std::string_view text) {
  if (is_blank_value(text)) {
    return std::nullopt;
  }
  const auto number = file.number(row, text);
  if (!number || *number != std::round(*number) || std::abs(*number) > 1e9) {
    file.refuse(row, "the block {} is not a whole number", quote(text));
  }
  return static_cast<int>(*number);
}

Phase phase_in(const CsvFile& file, const CsvRow& row, Columns& columns, Spellings& spellings) {
  if (row.cells.size() > columns.titles.size()) {
    file.refuse(row,
                "this row has more cells than the heading; put a name that holds the delimiter in quotes");
  }
  Phase phase{.block = columns.block ? block_in(file, row, row.cell(*columns.block)) : std::nullopt,
              .condition = {spellings.of(row.cell(columns.condition))},
              .span = {columns.start.read(file, row), columns.end.read(file, row)},
              .status = PhaseStatus::done};
  if (phase.condition.name.empty()) {
    file.refuse(row, "the condition is empty");
  }
  if (phase.span.length() <= 0s) {
    file.refuse(row, "the phase does not end after it starts");
  }
  return phase;
}

void check_overlaps(const CsvFile& file, const std::vector<Phase>& phases,
                    const std::vector<std::size_t>& lines) {
  std::multimap<Instant, std::size_t> by_start;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    if (phases[index].block) {
      by_start.emplace(phases[index].span.start, index);
    }
  }
  std::optional<std::size_t> previous;
  for (const auto& [start, index] : by_start) {
    if (previous && phases[*previous].span.end > start + overlap_tolerance) {
      file.refuse({.line = lines[index]}, "this phase overlaps the one on line {}", lines[*previous]);
    }
    previous = index;
  }
}

}  // namespace

PhasesFile read_phases_file(CsvFile& file, const std::string& baseline) {
  std::optional<Columns> columns;
  Spellings spellings(baseline);
  std::vector<Phase> phases;
  std::vector<std::size_t> lines;
  file.read_rows([&](const CsvRow& row) {
    if (!columns) {
      columns = columns_in(file, row);
    } else if (row.cells != columns->titles && (!row.is_comment() || columns->start.holds_time(file, row))) {
      if (phases.size() == limits::phases_per_campaign) {
        file.refuse(row, "there are more phases than the limit of 100,000");
      }
      phases.push_back(phase_in(file, row, *columns, spellings));
      lines.push_back(row.line);
    }
  });
  if (phases.empty()) {
    throw InputError(
        "{} has no phases; it needs the heading start_s,end_s,condition,block and a row for each",
        file.name());
  }
  check_overlaps(file, phases, lines);
  return {std::move(phases), columns->start.lacks_zone()};
}

}  // namespace wattbench
