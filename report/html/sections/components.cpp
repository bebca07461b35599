#include <algorithm>
#include <string>
#include <vector>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/activity/power_model.hpp"
#include "report/breakdown_words.hpp"
#include "report/html/figures/bars.hpp"
#include "report/html/sections/sections.hpp"
#include "report/html/table.hpp"
#include "report/html/words.hpp"

namespace wattbench::report {
namespace {

/// One column of a table, and one panel of a figure: a machine's watts, or a task's joules.
struct ShownBreakdown {
  std::string name;
  const std::vector<BreakdownRow>* rows = nullptr;
  Mean total;
  int decimals = 1;
  Provenance provenance;

  [[nodiscard]] std::string text_of(double value) const { return fixed_text(value, decimals); }
  [[nodiscard]] std::string interval_of(const Mean& mean) const {
    return mean.interval ? interval_text(*mean.interval, decimals) : "";
  }
};

/// Returns the rows of all the breakdowns in order of first appearance, with `unexplained` last.
std::vector<std::string> components_in(const std::vector<ShownBreakdown>& breakdowns) {
  std::vector<std::string> names;
  for (const ShownBreakdown& breakdown : breakdowns) {
    for (const BreakdownRow& row : *breakdown.rows) {
      if (std::ranges::count(names, row.component) == 0 && row.component != breakdown_row::unexplained) {
        names.push_back(row.component);
      }
    }
  }
  names.emplace_back(breakdown_row::unexplained);
  return names;
}

/// Gives the table a row for each component and for the total, and a column for each breakdown.
Html breakdown_table(Table table, const std::vector<ShownBreakdown>& breakdowns) {
  table.columns = {{"component"}};
  table.may_split = true;
  for (const std::string& component : components_in(breakdowns)) {
    std::vector<Cell>& cells = table.rows.emplace_back(1, Cell{component});
    for (const ShownBreakdown& each : breakdowns) {
      const auto row = std::ranges::find(*each.rows, component, &BreakdownRow::component);
      cells.push_back(row == each.rows->end() ? Cell{"", {"not measured"}}
                                              : Cell{fmt::format("{} ({})", each.text_of(row->amount.value),
                                                                 share_text(row->share)),
                                                     {each.interval_of(row->amount)}});
    }
  }
  std::vector<Cell>& totals = table.rows.emplace_back(1, Cell{"total"});
  for (const ShownBreakdown& each : breakdowns) {
    table.columns.push_back({each.name, true});
    totals.push_back({each.text_of(each.total.value), {each.interval_of(each.total)}});
    table.provenance |= each.provenance;
  }
  return render(table);
}

Html breakdown_figure(const std::vector<ShownBreakdown>& breakdowns, const std::string& unit,
                      const std::string& caption) {
  std::vector<BarPanel> panels;
  for (const ShownBreakdown& each : breakdowns) {
    BarPanel& panel = panels.emplace_back(BarPanel{
        "components-" + each.name, fmt::format("{}: {} {}", each.name, each.text_of(each.total.value), unit),
        each.provenance, fmt::format("Part of the total ({})", unit)});
    for (const BreakdownRow& row : *each.rows) {
      panel.bars.push_back({row.component, row.amount.value, row.amount.interval, share_text(row.share)});
    }
  }
  return figure_of(draw_bars(panels), caption);
}

/// A sentence that holds for every machine is said once. Any other names the machines that it holds for.
std::string footnote_on_operating_points(Subjects subjects, std::size_t machines) {
  const auto notes = gather_with_names<std::string>(subjects, [](const Subject& each) {
    std::vector<std::string> sentences;
    if (const auto& point = each.results.operating_point) {
      sentences = notes_on_operating_point(each.results);
      std::vector<std::string> loads;
      for (const BreakdownRow& row : point->components) {
        if (!row.loads.empty()) {
          loads.push_back(loads_behind(row, each.results));
        }
      }
      sentences.insert(sentences.begin(),
                       fmt::format("The operating point is {}.", list_of(loads, loads.size())));
    }
    return sentences;
  });
  std::vector<std::string> sentences;
  sentences.reserve(notes.size());
  for (const auto& [note, names] : notes) {
    sentences.push_back(names.size() == machines ? note
                                                 : fmt::format("{}: {}", list_of(names, names.size()), note));
  }
  return join(sentences, " ");
}

Html watts_by_component(Subjects subjects) {
  Table table{
      .name = "components",
      .caption = "Each component's own watts and its share of the total, with 95 % intervals.",
      .csv = {csv_heading({"condition", "measured", "component", "own_w", "low_w", "high_w", "share"})}};
  std::vector<ShownBreakdown> breakdowns;
  for (const Subject& subject : subjects) {
    if (const auto& point = subject.results.operating_point) {
      breakdowns.push_back({subject.name, &point->components, point->watts,
                            WattFormat(subject.results).decimals(), subject.provenance()});
      for (const BreakdownRow& row : point->components) {
        table.csv.push_back(subject.csv_row({point->condition, point->is_measured ? "1" : "0", row.component,
                                             exact(row.amount.value), exact_low(row.amount.interval),
                                             exact_high(row.amount.interval), exact(row.share)}));
      }
    }
  }
  if (breakdowns.empty()) {
    return {};
  }
  table.footnote = footnote_on_operating_points(subjects, breakdowns.size());
  return html(
      "{}{}",
      breakdown_figure(breakdowns, "W",
                       "The watts by component, at the operating point that is named under the table."),
      breakdown_table(table, breakdowns));
}

Html joules_by_component(const Subject& subject) {
  const Results& results = subject.results;
  const Provenance provenance = provenance_of_task_components(results);
  Table table{
      .name = "task-components-" + subject.name,
      .caption =
          fmt::format("The joules of one execution on {} by component, with 95 % intervals.", subject.name),
      .footnote = note_on_model(results),
      .csv = {csv_heading({"task", "component", "joules", "low_j", "high_j", "share", "model_error"})}};
  std::vector<ShownBreakdown> breakdowns;
  for (const TaskRow& task : results.work.tasks) {
    if (!task.components.empty()) {
      const Mean& joules = task.find(figure::joules)->mean;
      breakdowns.push_back(
          {task.task.condition, &task.components, joules, decimals_for(joules.value, 4), provenance});
    }
    for (const BreakdownRow& row : task.components) {
      table.csv.push_back(subject.csv_row(
          {task.task.condition, row.component, exact(row.amount.value), exact_low(row.amount.interval),
           exact_high(row.amount.interval), exact(row.share), exact(results.work.model->stated_error)},
          provenance));
    }
  }
  if (breakdowns.empty()) {
    return {};
  }
  constexpr std::size_t most_panels = 8;
  return html("{}{}",
              breakdowns.size() <= most_panels ? breakdown_figure(breakdowns, "J", table.caption) : Html(),
              breakdown_table(table, breakdowns));
}

}  // namespace

Html components(Subjects subjects) {
  Html parts = watts_by_component(subjects);
  for (const Subject& subject : subjects) {
    if (subject.results.work.model) {
      parts += joules_by_component(subject);
    }
  }
  return parts;
}

}  // namespace wattbench::report
