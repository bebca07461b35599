#include "cli/output/work_view.hpp"

#include <array>

#include "cli/output/table.hpp"
#include "cli/output/watt_format.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

/// Four significant digits, and the same decimals for its interval.
std::array<std::string, 2> texts_of(const Mean& mean) {
  const int decimals =
      mean.value == 0 ? 3
                      : std::clamp(3 - static_cast<int>(std::floor(std::log10(std::abs(mean.value)))), 0, 9);
  return {fmt::format("{:.{}f}", mean.value, decimals),
          mean.interval
              ? fmt::format("{0:.{2}f} to {1:.{2}f}", mean.interval->low, mean.interval->high, decimals)
              : ""};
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

void print_task(const TaskRow& row, const Results& results) {
  fmt::print("\n{}{}\n", printable(row.task.condition), simulated_tag(results));
  std::vector<std::vector<std::string>> rows;
  for (const TaskFigure& figure : row.figures) {
    const auto mean = texts_of(figure.mean);
    const auto ratio = figure.ratio ? texts_of(*figure.ratio) : std::array<std::string, 2>{};
    rows.push_back({title_of(figure), mean[0], mean[1], ratio[0], ratio[1]});
  }
  if (row.runs > 0) {
    print_table({{count_of(row.runs, "run") + (row.repeats > 1 ? fmt::format(" x {:.0f}", row.repeats) : "")},
                 {"mean", true},
                 {"95 % interval", true},
                 {"ratio", true},
                 {"95 % interval", true}},
                rows);
  }
  if (row.meter_uncertainty_j) {
    fmt::print("The meter's stated error is +-{} J.\n", texts_of({*row.meter_uncertainty_j})[0]);
  }
  for (const std::string& failure : row.failures) {
    fmt::print("FAILED: {}\n", printable(failure));
  }
}

/// Nothing unless both have an interval.
std::optional<std::string> change_in(const TaskRow& row, std::string_view name, std::string_view noun) {
  const TaskFigure* figure = row.find(name);
  if (figure == nullptr || !figure->ratio || !figure->ratio->interval) {
    return std::nullopt;
  }
  const auto [low, high] = *figure->ratio->interval;
  return low <= 1 && 1 <= high ? fmt::format("no clear difference in {}", noun)
                               : fmt::format("{:.3g} times the {}", figure->ratio->value, noun);
}

}  // namespace

void print_tasks(const Results& results) {
  for (const TaskRow& row : results.work.tasks) {
    print_task(row, results);
    const auto time = change_in(row, figure::seconds, "time");
    const auto energy = change_in(row, figure::joules, "energy");
    if (time) {
      fmt::print("Against {}: {}{}.\n", quote(row.task.against), *time, energy ? ", and " + *energy : "");
    }
  }
  if (!results.profile.empty()) {
    const WattFormat watts(results);
    const ProfileRow& idle = results.profile.front();
    fmt::print("\nIdle: {} W{}{}\n", watts(idle.watts),
               idle.interval ? " (" + watts(idle.interval) + ")" : "", simulated_tag(results));
  }
}

}  // namespace wattbench
