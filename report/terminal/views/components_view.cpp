#include "report/terminal/views/results_view.hpp"

#include "base/text/quantity.hpp"
#include "report/breakdown_words.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

/// Prints the rows of a breakdown, and then their total.
void print_breakdown(const std::string& caption, const std::string& unit, std::vector<BreakdownRow> rows,
                     const Mean& total, int decimals, const Results& results, const Page& page) {
  Bars bars{"share"};
  for (const BreakdownRow& row : rows) {
    bars.values.emplace_back(row.share);
  }
  bars.values.emplace_back();
  rows.push_back({"total", total, 1});
  TableRows cells;
  cells.reserve(rows.size());
  for (const BreakdownRow& row : rows) {
    cells.push_back({row.component, fixed_text(row.amount.value, decimals),
                     row.amount.interval ? interval_text(*row.amount.interval, decimals) : "",
                     share_text(row.share), loads_behind(row, results)});
  }
  page.table(caption, {{"component"}, {unit, true}, interval_column(), {"share", true}, {"load"}}, cells,
             bars);
}

}  // namespace

void print_components(const Results& results, const Page& page) {
  const OperatingPoint& point = results.operating_point.value();
  print_breakdown(
      fmt::format("Watts by component under {}{}", point.condition, results.campaign.provenance().tag()),
      "watts", point.components, point.watts, WattFormat(results).decimals(), results, page);
  for (const std::string& note : notes_on_operating_point(results)) {
    page.note(note);
  }
}

void print_task_components(const Results& results, const Page& page) {
  bool has_printed = false;
  for (const TaskRow& row : results.work.tasks) {
    if (!row.components.empty()) {
      const Mean& joules = row.find(figure::joules)->mean;
      print_breakdown(fmt::format("Joules by component: {}{}", row.task.condition,
                                  provenance_of_task_components(results).tag()),
                      "joules", row.components, joules, decimals_for(joules.value, 4), results, page);
      has_printed = true;
    }
  }
  if (has_printed) {
    page.note(note_on_model(results));
  }
}

}  // namespace wattbench
