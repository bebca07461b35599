#include "report/html/figures/bars.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

namespace wattbench::report {
namespace {

/// More bars would not fit on a printed page.
constexpr std::size_t most_bars = 40;
constexpr const char* bar_colour = "#8fc1e3";

struct Layout {
  Interval values;
  double label_width = 30;
  double text_width = 0;
};

std::span<const Bar> shown(const BarPanel& panel) {
  return std::span(panel.bars).first(std::min(panel.bars.size(), most_bars));
}

Html draw(const BarPanel& panel, const Layout& layout) {
  Svg svg(panel.name, panel.title, panel.provenance);
  const Axis axis(layout.values, layout.label_width + 10, Svg::width - layout.text_width - 16);
  double bottom = Svg::top + Svg::row_height * static_cast<double>(shown(panel).size()) + 4;
  svg.bottom_axis(axis, bottom, panel.axis_title);
  double y = Svg::top + Svg::row_height / 2;
  for (const Bar& bar : shown(panel)) {
    svg.text({layout.label_width + 2, y + 4}, Svg::shortened(bar.label, layout.label_width), Align::end);
    svg.box({axis(0), y - 6}, {axis(bar.value), y + 6}, bar_colour);
    double end = std::max(bar.value, 0.0);
    if (bar.interval) {
      svg.whisker({axis(bar.interval->low), y}, {axis(bar.interval->high), y}, ink);
      end = std::max(end, bar.interval->high);
    }
    svg.text({axis(end) + 5, y + 4}, bar.text);
    y += Svg::row_height;
  }
  svg.line({axis(0), Svg::top}, {axis(0), bottom}, faint_ink);
  bottom += Svg::axis_height;
  if (panel.bars.size() > most_bars) {
    svg.text({2, bottom + 8},
             fmt::format("The first {} of {}; the table has all.", most_bars, panel.bars.size()));
    bottom += Svg::row_height;
  }
  return svg.finish(bottom);
}

}  // namespace

Html draw_bars(const std::vector<BarPanel>& panels) {
  std::map<std::string, Layout> layouts;
  for (const BarPanel& panel : panels) {
    Layout& layout = layouts[panel.axis_title];
    for (const Bar& bar : shown(panel)) {
      layout.values.include(bar.value);
      layout.values.include(bar.interval);
      layout.label_width = std::clamp(Svg::width_of(bar.label), layout.label_width, Svg::width * 0.45);
      layout.text_width = std::max(layout.text_width, Svg::width_of(bar.text));
    }
  }
  Html drawn;
  for (const BarPanel& panel : panels) {
    if (!panel.bars.empty()) {
      drawn += draw(panel, layouts.at(panel.axis_title));
    }
  }
  return drawn;
}

}  // namespace wattbench::report
