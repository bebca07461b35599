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
  /// The value in words, at the bar's end.
  std::string text;
};

struct BarPanel {
  /// Of the saved file.
  std::string name;
  std::string title;
  bool is_simulated = false;
  std::string axis_title;
  std::vector<Bar> bars;
};

/// Panels whose axes have the same title share one scale. Those with no bars are left out.
Html draw_bars(const std::vector<BarPanel>& panels);

}  // namespace wattbench::report
