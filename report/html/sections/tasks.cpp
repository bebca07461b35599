#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/energy/coverage.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/results/work_results.hpp"
#include "report/html/figures/bars.hpp"
#include "report/html/sections/sections.hpp"
#include "report/html/table.hpp"
#include "report/html/words.hpp"
#include "report/task_view.hpp"

namespace wattbench::report {
namespace {

/// Rounds to three significant digits, but keeps every digit before the decimal point.
std::string rounded(double value, double size) {
  return fmt::format("{:.{}f}", value, decimals_for(size, 3));
}

std::string amount(double value, const std::string& unit) {
  const Prefixed shown = prefixed(value, unit);
  return std::string(trim(rounded(value / shown.factor, value / shown.factor) + " " + shown.unit));
}

/// Formats an interval in the same unit and to the same digits as its mean.
std::string range_of(const Mean& mean, const std::string& unit) {
  const double factor = prefixed(mean.value, unit).factor;
  return mean.interval
             ? interval_text(mean.interval->divided_by(factor), decimals_for(mean.value / factor, 3))
             : "";
}

std::string with_range(const std::string& text, const Mean& mean, const std::string& unit) {
  return mean.interval ? fmt::format("{} ({})", text, range_of(mean, unit)) : text;
}

std::string times(const Mean& ratio) {
  return with_range(rounded(ratio.value, ratio.value) + "×", ratio, "");
}

std::string title_of(std::string_view name) {
  static const std::map<std::string_view, std::string> titles{
      {figure::seconds, "time"},
      {figure::watts, "power"},
      {figure::joules, "energy"},
      {figure::joules_above_idle, "energy above idle"}};
  const auto found = titles.find(name);
  return found == titles.end() ? std::string(name) : found->second;
}

/// Returns the names in order of first appearance.
std::vector<std::string> figure_names(const WorkResults& work) {
  std::vector<std::string> names;
  for (const TaskRow& row : work.tasks) {
    for (const TaskFigure& each : row.figures) {
      if (std::ranges::count(names, each.name) == 0) {
        names.push_back(each.name);
      }
    }
  }
  return names;
}

std::string failures_of(const TaskRow& row) {
  return fmt::format("failed in {} of {}{}{}", row.failed_runs, count_of(row.failed_runs + row.runs, "run"),
                     row.failures.empty() ? "" : ": ", list_of(row.failures, 2));
}

Cell heading_of(const TaskRow& row) {
  Cell heading{row.task.condition};
  if (row.runs > 0) {
    heading.notes.push_back(count_of(row.runs, "run") +
                            (row.repeats > 1 ? fmt::format(" of {:.0f} repeats", row.repeats) : ""));
  }
  if (std::ranges::any_of(row.figures, [](const TaskFigure& each) { return each.ratio.has_value(); })) {
    heading.notes.push_back("× is against " + row.task.against);
  }
  if (row.failed_runs > 0) {
    heading.flags.push_back(failures_of(row));
  }
  return heading;
}

void add_csv(Table& table, const Subject& subject, const TaskRow& row) {
  const auto add = [&](std::vector<std::string> cells) {
    cells.insert(cells.begin(), {row.task.condition, row.task.against, std::to_string(row.runs),
                                 std::to_string(row.failed_runs), join(row.failures, "; ")});
    table.csv.push_back(subject.csv_row(cells));
    table.csv.back().resize(table.csv.front().size());
  };
  for (const TaskFigure& each : row.figures) {
    std::vector<std::string> cells{each.name, each.unit};
    for (const std::optional<Mean>& mean : {std::optional(each.mean), each.ratio}) {
      const std::optional<Interval> interval = mean.value_or(Mean{}).interval;
      cells.insert(cells.end(), {mean ? exact(mean->value) : "", exact_low(interval), exact_high(interval)});
    }
    add(cells);
  }
  if (row.figures.empty()) {
    add({});
  }
}

std::string tasks_caption(const Subject& subject) {
  return fmt::format("One execution of each task on {}, with 95 % intervals.", subject.name);
}

Html tasks_table(const Subject& subject) {
  const WorkResults& work = subject.results.work;
  const std::vector<std::string> names = figure_names(work);
  Table table{.name = "tasks-" + subject.name,
              .caption = tasks_caption(subject),
              .columns = {{"task"}},
              .csv = {csv_heading({"task", "against", "runs", "failed_runs", "failures", "figure", "unit",
                                   "value", "low", "high", "ratio", "ratio_low", "ratio_high"})},
              .may_split = true,
              .provenance = subject.provenance()};
  for (const std::string& name : names) {
    table.columns.push_back({title_of(name), true});
  }
  for (const TaskRow& row : work.tasks) {
    std::vector<Cell>& cells = table.rows.emplace_back(1, heading_of(row));
    for (const std::string& name : names) {
      const TaskFigure* found = row.find(name);
      cells.push_back(found == nullptr ? Cell{}
                                       : Cell{amount(found->mean.value, found->unit),
                                              {range_of(found->mean, found->unit),
                                               found->ratio ? times(*found->ratio) : ""}});
    }
    add_csv(table, subject, row);
  }
  return render(table);
}

/// A large sweep spans too many powers of ten for bars, and unmetered tasks must not be drawn beside the
/// rest.
bool suits_bars(const Results& results) {
  if (!results.campaign.traits().is_sweep) {
    return true;
  }
  constexpr std::size_t most_bars = 12;
  const std::vector<TaskRow>& rows = results.work.tasks;
  const Coverage coverage(results);
  return rows.size() <= most_bars &&
         std::ranges::all_of(rows, [&](const TaskRow& row) { return coverage.sees(row.task); });
}

BarPanel panel_of(const Subject& subject, std::string_view name) {
  double largest = 0;
  std::string unit;
  std::vector<std::pair<const TaskRow*, Mean>> means;
  for (const TaskRow& row : subject.results.work.tasks) {
    // Operations of another kind do not belong on the same axis.
    if (const TaskFigure* found = row.find(name);
        found != nullptr && (means.empty() || found->unit == unit)) {
      largest = std::max(largest, std::abs(found->mean.value));
      unit = found->unit;
      means.emplace_back(&row, found->mean);
    }
  }
  const auto [factor, shown_unit] = prefixed(largest, unit);
  BarPanel panel{fmt::format("{}-{}", name, subject.name),
                 fmt::format("{}: {}", subject.name, title_of(name)),
                 name == figure::seconds || name == figure::speed ? Provenance{} : subject.provenance(),
                 fmt::format("{} ({})", capitalised(title_of(name)), shown_unit)};
  for (const auto& [row, mean] : means) {
    Bar& bar = panel.bars.emplace_back(
        Bar{row->task.condition, mean.value / factor, {}, rounded(mean.value / factor, mean.value / factor)});
    if (mean.interval) {
      bar.interval = mean.interval->divided_by(factor);
    }
  }
  return panel;
}

std::string sentence_on(const TaskRow& row) {
  const auto stated = [](const TaskFigure& each) {
    return with_range(amount(each.mean.value, each.unit), each.mean, each.unit);
  };
  std::vector<std::string> costs;
  std::vector<std::string> ratios;
  for (const std::string_view name : {figure::seconds, figure::joules}) {
    if (const TaskFigure* found = row.find(name)) {
      costs.push_back(stated(*found));
      if (found->ratio) {
        ratios.push_back(fmt::format("{} the {}", times(*found->ratio), title_of(name)));
      }
    }
  }
  std::string sentence = fmt::format("“{}” takes {}", row.task.condition, list_of(costs));
  if (const TaskFigure* above = row.find(figure::joules_above_idle)) {
    const bool is_clear = (above->mean.interval ? above->mean.interval->low : above->mean.value) > 0;
    sentence += is_clear ? fmt::format(", of which {} is above idle", amount(above->mean.value, above->unit))
                         : ", with no clear rise over idle";
  }
  return sentence + (ratios.empty() ? "." : fmt::format(": {} of “{}”.", list_of(ratios), row.task.against));
}

/// Summarises tasks that are too many to have a sentence each.
std::vector<std::string> ranges_over(const std::vector<TaskRow>& rows) {
  std::vector<std::string> sentences;
  for (const std::string_view name : {figure::seconds, figure::joules}) {
    std::vector<const TaskRow*> having;
    for (const TaskRow& row : rows) {
      if (row.find(name) != nullptr) {
        having.push_back(&row);
      }
    }
    if (!having.empty()) {
      const auto [least, most] =
          std::ranges::minmax(having, {}, [name](const TaskRow* row) { return row->find(name)->mean.value; });
      const auto stated = [name](const TaskRow* row) {
        return fmt::format("{} for “{}”", amount(row->find(name)->mean.value, row->find(name)->unit),
                           row->task.condition);
      };
      sentences.push_back(fmt::format("Over {}, {} ranges from {} to {}.", count_of(having.size(), "task"),
                                      title_of(name), stated(least), stated(most)));
    }
  }
  return sentences;
}

}  // namespace

std::string tasks_answer(const Subject& subject) {
  constexpr std::size_t most_named = 4;
  const std::vector<TaskRow>& rows = subject.results.work.tasks;
  std::vector<std::string> sentences =
      rows.size() > most_named ? ranges_over(rows) : std::vector<std::string>{};
  const TaskView view = task_view_of(subject.campaign().kind);
  if (const std::string findings = view.summary ? view.summary(subject) : ""; !findings.empty()) {
    sentences = {findings};
  }
  std::vector<std::string> failed;
  for (const TaskRow& row : rows) {
    if (rows.size() <= most_named && row.find(figure::seconds) != nullptr) {
      sentences.push_back(sentence_on(row));
    }
    if (row.failed_runs > 0) {
      failed.push_back(fmt::format("“{}” failed in {} of {}", row.task.condition, row.failed_runs,
                                   count_of(row.failed_runs + row.runs, "run")));
    }
  }
  if (!failed.empty()) {
    sentences.push_back(list_of(failed, most_named) + ", and no failed run is averaged in.");
  }
  if (subject.campaign().channel.keys.empty()) {
    sentences.emplace_back("There was no meter, so there are no watts or joules.");
  }
  return join(sentences, "\n");
}

Html tasks(Subjects subjects) {
  Html parts;
  for (const Subject& subject : subjects) {
    std::vector<BarPanel> panels;
    for (const std::string_view name : {figure::seconds, figure::watts, figure::joules,
                                        figure::joules_above_idle, figure::speed, figure::efficiency}) {
      panels.push_back(panel_of(subject, name));
    }
    if (const TaskView view = task_view_of(subject.campaign().kind); view.section) {
      parts += view.section(subject);
    }
    parts += tasks_table(subject);
    if (suits_bars(subject.results)) {
      parts += figure_of(draw_bars(panels), tasks_caption(subject));
    }
  }
  return parts;
}

}  // namespace wattbench::report
