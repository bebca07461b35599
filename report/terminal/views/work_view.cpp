#include "report/terminal/views/results_view.hpp"

#include <array>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/results/work_results.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

/// Formats a mean to four significant digits, and its interval to the same decimals.
std::array<std::string, 2> texts_of(const Mean& mean) {
  const int decimals = mean.value == 0 ? 3 : decimals_for(mean.value, 4);
  return {fmt::format("{:.{}f}", mean.value, decimals),
          mean.interval ? interval_text(*mean.interval, decimals) : ""};
}

std::string title_of(const TaskFigure& figure) {
  static const std::map<std::string_view, std::string_view> titles{{figure::seconds, "time"},
                                                                   {figure::watts, "power"},
                                                                   {figure::joules, "energy"},
                                                                   {figure::joules_above_idle, "above idle"}};
  const auto title = titles.find(figure.name);
  return fmt::format("{}{}{}", title == titles.end() ? figure.name : title->second,
                     figure.unit.empty() ? "" : ", ", figure.unit);
}

void print_task(const TaskRow& row, const Results& results, const Page& page) {
  const std::string caption = row.task.condition + results.provenance().tag();
  TableRows rows;
  for (const TaskFigure& figure : row.figures) {
    const auto mean = texts_of(figure.mean);
    const auto ratio = figure.ratio ? texts_of(*figure.ratio) : std::array<std::string, 2>{};
    rows.push_back({title_of(figure), mean[0], mean[1], ratio[0], ratio[1]});
  }
  if (row.runs > 0) {
    page.table(caption,
               {{count_of(row.runs, "run") + (row.repeats > 1 ? fmt::format(" x {:.0f}", row.repeats) : "")},
                {"mean", true},
                interval_column(),
                {"ratio", true},
                interval_column()},
               rows);
  } else {
    page.note("\n" + caption);
  }
  // A model's error is in the intervals already.
  if (row.meter_uncertainty_j && !results.provenance().estimated) {
    page.note(fmt::format("The meter's stated error is +-{} J.", texts_of({*row.meter_uncertainty_j})[0]));
  }
  for (const std::string& failure : row.failures) {
    page.note(fmt::format("FAILED: {}", failure));
  }
}

/// Prints a row for each task. Its bar shows its energy, or its time if there is no meter.
void print_overview(const Results& results, const Page& page) {
  const std::array names{figure::seconds, figure::watts, figure::joules, figure::joules_above_idle};
  const bool has_energy = std::ranges::any_of(
      results.work.tasks, [](const TaskRow& row) { return row.find(figure::joules) != nullptr; });
  std::vector<TableColumn> columns(names.size() + 1, {"task"});
  Bars bars{has_energy ? "energy" : "time"};
  TableRows rows;
  for (const TaskRow& row : results.work.tasks) {
    std::vector<std::string>& cells = rows.emplace_back(1, row.task.condition);
    for (const std::string_view name : names) {
      const TaskFigure* found = row.find(name);
      if (found != nullptr) {
        columns[cells.size()] = {title_of(*found), true};
      }
      cells.push_back(found != nullptr ? texts_of(found->mean)[0] : "");
    }
    cells.push_back(row.failed_runs > 0 ? count_of(row.failed_runs, "run") : "");
    const TaskFigure* drawn = row.find(has_energy ? figure::joules : figure::seconds);
    bars.values.push_back(drawn != nullptr ? std::optional(drawn->mean.value) : std::nullopt);
  }
  columns.push_back({"FAILED", true});
  page.table("Means, side by side" + results.provenance().tag(), columns, rows, bars);
}

/// Describes a ratio in words, if it has an interval.
std::optional<std::string> change_in(const TaskRow& row, std::string_view name, std::string_view noun) {
  const TaskFigure* figure = row.find(name);
  if (figure == nullptr || !figure->ratio || !figure->ratio->interval) {
    return std::nullopt;
  }
  return figure->ratio->interval->contains(1)
             ? fmt::format("no clear difference in {}", noun)
             : fmt::format("{:.3g} times the {}", figure->ratio->value, noun);
}

}  // namespace

void print_tasks(const Results& results, const Page& page) {
  for (const TaskRow& row : results.work.tasks) {
    print_task(row, results, page);
    const auto time = change_in(row, figure::seconds, "time");
    const auto energy = change_in(row, figure::joules, "energy");
    if (time) {
      page.note(
          fmt::format("Against {}: {}{}.", quote(row.task.against), *time, energy ? ", and " + *energy : ""));
    }
  }
  if (std::ranges::none_of(results.work.tasks, &TaskRow::runs)) {
    page.note("\nNo figures: no run succeeded.");
  } else if (results.work.tasks.size() > 1) {
    print_overview(results, page);
  }
  if (!results.profile.empty()) {
    const WattFormat watts(results);
    const ProfileRow& idle = results.profile.front();
    page.note(fmt::format("\nIdle: {} W{}{}", watts(idle.watts),
                          idle.interval ? " (" + watts(idle.interval) + ")" : "",
                          results.provenance().tag()));
  }
}

}  // namespace wattbench
