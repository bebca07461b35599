#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "base/text/json.hpp"
#include "domain/results/results.hpp"
#include "report/html/html.hpp"
#include "report/terminal/table.hpp"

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

/// The views that the tools have registered. Add to it only in `main`, before any thread starts.
inline std::map<CampaignKind, TaskView> task_views;

inline void register_task_view(CampaignKind kind, TaskView view) { task_views[kind] = std::move(view); }

inline TaskView task_view_of(CampaignKind kind) {
  return task_views.contains(kind) ? task_views.at(kind) : TaskView{};
}

}  // namespace wattbench
