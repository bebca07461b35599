#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/html/figures/svg.hpp"

namespace wattbench::report {

struct Bar {
  std::string label;
  double value = 0;
  std::optional<Interval> interval;
  /// The text that is shown at the end of the bar.
  std::string text;
};

struct BarPanel {
  /// The name of the file that the panel is saved as.
  std::string name;
  std::string title;
  Provenance provenance;
  std::string axis_title;
  std::vector<Bar> bars;
};

/// Panels whose axes have the same title share one scale. Those with no bars are left out.
Html draw_bars(const std::vector<BarPanel>& panels);

}  // namespace wattbench::report
