#pragma once

#include <functional>
#include <string>

#include "base/text/json.hpp"
#include "domain/results/results.hpp"
#include "report/html/html.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

namespace report {
struct Subject;
}

/// How to show one kind of campaign that runs tasks. A tool can register a view to explain its own results.
/// Any part may be empty, and a kind with no view gets the general tables of tasks.
struct TaskView {
  /// Prints the tables for the terminal, in place of the general ones.
  std::function<void(const Results&, const Page&)> print;
  /// Returns the JSON field `findings`.
  std::function<Json(const Results&)> findings;
  /// Returns the sentences that open the HTML report.
  std::function<std::string(const report::Subject&)> summary;
  /// Returns the part of the HTML report that comes before the table of tasks.
  std::function<report::Html(const report::Subject&)> section;
};

/// Call this from `main`, before any thread starts.
void register_task_view(CampaignKind kind, TaskView view);

TaskView task_view_of(CampaignKind kind);

}  // namespace wattbench
