#pragma once

#include "report/html/figures/svg.hpp"

namespace wattbench::report {

struct Curve {
  std::string name;
  /// In order of x, with every x and mean above zero.
  std::vector<std::pair<double, Mean>> points;
};

struct LogPlot {
  /// Of the saved file.
  std::string name;
  std::string title;
  bool is_simulated = false;
  std::string x_title;
  std::string y_unit;
  std::vector<Curve> curves;
};

/// On two logarithmic axes, in as many panels as the styles need. Nothing unless there are two values of x.
Html draw_log_plot(const LogPlot& plot);

}  // namespace wattbench::report
