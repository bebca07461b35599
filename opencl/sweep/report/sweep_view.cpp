#include <set>

#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "opencl/commands.hpp"
#include "opencl/sweep/analysis/sweep_findings.hpp"
#include "opencl/sweep/report/sweep_html.hpp"
#include "opencl/sweep/sweep_names.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace sweep {
namespace {

std::string amount_cell(const TaskRow& row, std::string_view name, bool with_interval) {
  const TaskFigure* found = row.find(name);
  return found == nullptr ? ""
                          : amount_text(with_interval ? found->mean : Mean{found->mean.value}, found->unit);
}

std::string count_cell(const TaskRow& row, std::string_view name, int decimals) {
  const auto value = value_of(row, name);
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

std::string remarks_on(const TaskRow& row, const Findings& findings) {
  std::vector<std::string> remarks;
  for (const Finding& finding : findings) {
    if (finding.kind <= FindingKind::most_frugal &&
        std::ranges::count(finding.points, &row, &SweepPoint::row) > 0) {
      remarks.push_back((finding.points.size() > 1 ? "maybe " : "") + name_of(finding.kind));
    }
  }
  if (row.failed_runs > 0) {
    remarks.push_back(row.runs == 0 ? "FAILED"
                                    : fmt::format("FAILED in {}", count_of(row.failed_runs, "run")));
  }
  return join(remarks);
}

void print_points(const KernelSweep& sweep, const Findings& findings, const Results& results,
                  const Page& page) {
  TableRows rows;
  for (const SweepSize& size : sweep.sizes) {
    for (const TaskRow* row : size.rows) {
      rows.push_back({std::to_string(size.global), row->task.parameter(parameter::configuration),
                      count_cell(*row, metric::work_groups, 0), count_cell(*row, metric::cores, 0),
                      count_cell(*row, metric::busy_cores, 1), amount_cell(*row, figure::seconds, true),
                      amount_cell(*row, metric::kernel_seconds, false),
                      amount_cell(*row, figure::speed, false), amount_cell(*row, figure::watts, false),
                      amount_cell(*row, figure::joules, true), remarks_on(*row, findings)});
    }
  }
  const std::string title =
      fmt::format("One execution of {}{}{}", sweep.kernel, results.blocks > 1 ? ", with 95 % intervals" : "",
                  results.provenance().tag());
  page.table(title,
             {{"global", true},
              {"configuration", false, Tie::to_every_part},
              {"groups", true},
              {"cores", true},
              {"busy", true},
              {"time", true},
              {"kernel alone", true},
              {"speed", true},
              {"power", true},
              {"energy", true},
              {"remarks"}},
             rows);
}

void print_devices_and_failures(const KernelSweep& sweep, const Page& page) {
  std::set<std::string> lines;
  std::map<std::string, std::vector<std::string>> failed;
  for (const SweepSize& size : sweep.sizes) {
    for (const TaskRow* row : size.rows) {
      if (const std::string device = row->task.parameter(parameter::device); !device.empty()) {
        lines.insert(fmt::format("{} is {}.", row->task.parameter(parameter::processor), device));
      }
      for (const std::string& failure : row->failures) {
        constexpr std::string_view prefix = "wattbench-load: ";
        const std::size_t start = failure.find(prefix);
        failed[failure.substr(start == std::string::npos ? 0 : start + prefix.size())].push_back(
            row->task.condition);
      }
    }
  }
  for (const std::string& line : lines) {
    page.note(line);
  }
  for (const auto& [reason, points] : failed) {
    page.note(fmt::format("FAILED: {}{}: {}.", points.front(),
                          points.size() > 1 ? fmt::format(" and {} more", points.size() - 1) : "", reason));
  }
}

void print_sweep(const Results& results, const Page& page) {
  for (const KernelSweep& kernel : kernels_of(results)) {
    const Findings findings = explain(kernel);
    print_points(kernel, findings, results, page);
    print_devices_and_failures(kernel, page);
    for (const Finding& finding : headlines_of(findings)) {
      page.note("\n" + finding.text);
    }
  }
  if (!results.profile.empty() && !results.work.phases.empty()) {
    page.note(fmt::format("\nThe watts and joules include idle, which is {} W{}.",
                          WattFormat(results)(results.profile.front().watts), results.provenance().tag()));
  }
}

Json sweep_findings_json(const Results& results) {
  Json findings = Json::array();
  for (const KernelSweep& kernel : kernels_of(results)) {
    for (const Finding& finding : explain(kernel)) {
      Json& entry = findings.emplace_back(Json{{"kernel", kernel.kernel},
                                               {"kind", name_of(finding.kind)},
                                               {"global", or_null(finding.global)},
                                               {"tasks", Json::array()}});
      for (const SweepPoint* point : finding.points) {
        entry["tasks"].push_back(point->row->task.condition);
      }
      for (const auto& [key, value] : finding.about) {
        entry[key] = value;
      }
      entry["text"] = finding.text;
    }
  }
  return findings;
}

}  // namespace
}  // namespace sweep

TaskView sweep_view() {
  return {.print = sweep::print_sweep,
          .findings = sweep::sweep_findings_json,
          .summary = report::sweep_answer,
          .section = report::sweep_section};
}

}  // namespace wattbench
