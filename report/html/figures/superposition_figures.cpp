#include "report/html/sections/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "domain/campaign/enum_names.hpp"
#include "report/html/figures/svg.hpp"

namespace wattbench::report {
namespace {

/// More rows would not fit on a printed page, so they continue in another panel.
constexpr std::size_t rows_per_panel = 40;

double verdict_legend(Svg& svg, double y) {
  std::vector<std::pair<Style, std::string>> entries;
  for (const Verdict verdict : {Verdict::additive, Verdict::not_additive, Verdict::inconclusive}) {
    entries.emplace_back(verdict_style(verdict), name_of(verdict));
  }
  return svg.legend(y, entries);
}

/// Labels the points, starting with those that are not additive. A label that would cover anything is left
/// out.
void label_points(Svg& svg, std::vector<std::pair<Position, const SuperpositionRow*>> points,
                  const Axis& across) {
  struct Box {
    Interval x;
    double y;
  };
  std::vector<Box> taken;
  taken.reserve(2 * points.size());
  for (const auto& [at, row] : points) {
    taken.push_back({{at.x - 4, at.x + 4}, at.y});
  }
  std::ranges::stable_partition(
      points, [](const auto& point) { return point.second->verdict == Verdict::not_additive; });
  for (const auto& [at, row] : points) {
    const std::string name = Svg::shortened(row->condition, Svg::width / 2);
    const double width = Svg::width_of(name);
    // The side away from the diagonal is tried first.
    const double side = row->interaction_w < 0 ? 1 : -1;
    for (const double direction : {side, -side}) {
      const double start = direction > 0 ? at.x + 8 : at.x - 8 - width;
      const Box box{{start, start + width}, at.y + 4 * direction};
      const auto overlaps = [&](const Box& other) {
        return std::abs(other.y - box.y) < 12 && other.x.low < box.x.high && box.x.low < other.x.high;
      };
      if (box.x.low > across.first_px() && box.x.high < Svg::width && std::ranges::none_of(taken, overlaps)) {
        svg.text({at.x + 8 * direction, box.y + 4}, name, direction > 0 ? Align::start : Align::end,
                 faint_ink);
        taken.push_back(box);
        break;
      }
    }
  }
}

Html predicted_against_measured(const Subject& subject) {
  std::vector<const SuperpositionRow*> rows;
  Interval watts{HUGE_VAL, -HUGE_VAL};
  for (const SuperpositionRow& row : subject.results.superposition) {
    if (row.baseline == subject.campaign().baseline) {
      rows.push_back(&row);
      for (const double value : {row.measured_w, row.predicted_w}) {
        watts.include(value - row.margin_w);
        watts.include(value + row.margin_w);
      }
    }
  }
  if (rows.empty()) {
    return {};
  }
  Svg svg("predicted-" + subject.name, subject.name + ": predicted against measured", subject.provenance());
  constexpr double bottom = 270;
  const Axis up(watts, bottom, Svg::top);
  const Axis across = up.along(52, Svg::width - 16);
  svg.left_axis(up, across, "Measured together (W)");
  svg.bottom_axis(across, bottom, "Predicted from the loads alone (W)");
  svg.line({across.first_px(), bottom}, {across.last_px(), Svg::top}, faint_ink, 1, "4 3");
  std::vector<std::pair<Position, const SuperpositionRow*>> points;
  for (const SuperpositionRow* row : rows) {
    points.emplace_back(Position{across(row->predicted_w), up(row->measured_w)}, row);
    svg.marker(points.back().first, verdict_style(row->verdict));
  }
  label_points(svg, points, across);
  return svg.finish(verdict_legend(svg, bottom + Svg::axis_height));
}

Html interactions(const Subject& subject, std::span<const SuperpositionRow> rows) {
  const auto label = [&](const SuperpositionRow& row) {
    return row.baseline == subject.campaign().baseline ? row.condition : "against " + row.baseline;
  };
  Interval watts;
  double label_width = 0;
  for (const SuperpositionRow& row : rows) {
    watts.include(Interval{-row.margin_w, row.margin_w});
    watts.include(row.interaction_w);
    watts.include(row.decision_interval);
    label_width = std::clamp(Svg::width_of(label(row)), label_width, Svg::width * 0.48);
  }
  Svg svg("interactions-" + subject.name, subject.name + ": interactions", subject.provenance());
  const Axis axis(watts, label_width + 14, Svg::width - 16);
  const double bottom = Svg::top + Svg::row_height * static_cast<double>(rows.size()) + 4;
  svg.bottom_axis(axis, bottom, "Measured less predicted (W)");
  double y = Svg::top + Svg::row_height / 2;
  for (const SuperpositionRow& row : rows) {
    const Style style = verdict_style(row.verdict);
    svg.text({label_width + 2, y + 4}, Svg::shortened(label(row), label_width), Align::end,
             row.baseline == subject.campaign().baseline ? ink : faint_ink);
    svg.box({axis(-row.margin_w), y - 7}, {axis(row.margin_w), y + 7}, margin_shade);
    svg.line({axis(0), y - Svg::row_height / 2}, {axis(0), y + Svg::row_height / 2}, faint_ink);
    if (const auto& interval = row.decision_interval) {
      svg.whisker({axis(interval->low), y}, {axis(interval->high), y}, style.colour);
    }
    svg.marker({axis(row.interaction_w), y}, style);
    y += Svg::row_height;
  }
  return svg.finish(verdict_legend(svg, bottom + Svg::axis_height));
}

}  // namespace

Html superposition_figure(const Subject& subject) {
  Html panels = predicted_against_measured(subject);
  for (std::span rows(subject.results.superposition); !rows.empty();) {
    const std::size_t count = std::min(rows.size(), rows_per_panel);
    panels += interactions(subject, rows.first(count));
    rows = rows.subspan(count);
  }
  return figure_of(
      panels,
      fmt::format("Superposition on {}. A combination that adds up lies on the dashed line. Each "
                  "interaction has the interval that its verdict rests on, over a grey bar for its margin.",
                  subject.name));
}

}  // namespace wattbench::report
