#include "report/terminal/views/live_power_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/terminal.hpp"

namespace wattbench {
namespace {

/// Smaller rows would show as 0.00.
constexpr double least_shown_w = 0.005;
constexpr int live_bar_columns = 30;

double share_of_total(double watts, const LivePower& power) {
  return power.watts > 0 ? std::clamp(watts / power.watts, -9.99, 9.99) : 0;
}

std::string live_row(double watts, const LivePower& power, const std::string& label) {
  // Adding zero turns -0.0 into 0.0.
  return fmt::format("{:9.2f} {:4} %  {}", std::round(100 * watts) / 100 + 0.0,
                     std::lround(100 * share_of_total(watts, power)), printable(label));
}

std::string live_heading(const std::string& label) {
  return fmt::format("{:>9} {:>6}  {}", "watts", "share", label);
}

std::vector<std::string> total_lines(const LivePower& power, const PowerModel& model) {
  const std::string total =
      fmt::format("{}  {:.2f} W{}", format_utc(UtcTime(power.span.end.time_since_epoch() + utc_offset_now())),
                  power.watts, power.provenance.tag());
  const std::string error = fmt::format("stated error is {:.2g} %", 100 * model.stated_error);
  std::vector<std::string> lines;
  if (power.meter) {
    lines = {fmt::format("{}  from {} of {}", total, power.meter->channel, power.meter->source),
             "The rows are estimated by a model whose " + error + "."};
  } else {
    lines = {total + (model.covers.empty() ? "" : "  for " + model.covers), "The model's " + error + "."};
  }
  if (!power.beyond_seen.empty()) {
    lines.push_back("Beyond what the model has seen: " + join(power.beyond_seen) +
                    ". Its error may be larger.");
  }
  for (const EntangledProcesses& row : power.entangled) {
    lines.push_back(
        fmt::format("{:.2f} W of GPU {} are unattributed, because its processes cannot be told apart: {}.",
                    row.watts, row.card, fmt::join(row.pids, ", ")));
    lines.emplace_back("To see each one's watts, start them at least 5 s apart while `top` runs.");
  }
  std::ranges::transform(lines, lines.begin(), printable);
  return lines;
}

std::vector<NamedPower> labelled_rows(const LivePower& power, Grouping grouping) {
  std::vector<NamedPower> rows;
  rows.reserve(power.consumers.size());
  if (grouping == Grouping::process) {
    for (const auto& [process, watts] : power.consumers) {
      rows.push_back({fmt::format("{:>7}  {}", process.pid, process.name), watts});
    }
    return rows;
  }
  for (const NamedPower& group : power.groups) {
    rows.push_back({group.name.empty() ? "(in no " + name_of(grouping) + ")" : group.name, group.watts});
  }
  return rows;
}

}  // namespace

std::vector<std::string> live_power_lines(const LivePower& power, const PowerModel& model, Grouping grouping,
                                          std::size_t most_lines) {
  std::vector<std::string> lines = total_lines(power, model);
  lines.insert(lines.end(), {"", live_heading("component")});
  for (const ComponentPower& row : power.components) {
    const std::string bar = bar_of(std::clamp(share_of_total(row.watts, power), -1.0, 1.0), live_bar_columns);
    lines.push_back(live_row(row.watts, power,
                             bar.empty() ? row.component : fmt::format("{:<14} {}", row.component, bar)));
  }

  // The brackets, and the empty column of ids, keep a process from posing as one of the other rows.
  const bool has_pids = grouping == Grouping::process;
  const auto aside = [&](const std::string& text) {
    return std::string(has_pids ? 9 : 0, ' ') + "(" + text + ")";
  };
  lines.insert(lines.end(), {"", live_heading((has_pids ? "    pid  " : "") + name_of(grouping))});
  const std::size_t room = most_lines - std::min(most_lines, lines.size() + power.rest.size() + 1);
  const std::vector<NamedPower> rows = labelled_rows(power, grouping);
  std::size_t shown = 0;
  double others_w = 0;
  for (const NamedPower& row : rows) {
    if (shown < room && row.watts >= least_shown_w) {
      lines.push_back(live_row(row.watts, power, row.name));
      ++shown;
    } else {
      others_w += row.watts;
    }
  }
  if (others_w >= least_shown_w) {
    lines.push_back(live_row(others_w, power, aside(fmt::format("{} more", rows.size() - shown))));
  }
  for (const NamedPower& row : power.rest) {
    lines.push_back(live_row(row.watts, power, aside(row.name)));
  }
  return lines;
}

}  // namespace wattbench
