#pragma once

#include "report/html/figures/svg.hpp"
#include "report/html/html.hpp"
#include "report/html/subject.hpp"

namespace wattbench::report {

struct Curve {
  std::string name;
  /// The points must be in ascending order of x, and every x and mean must be positive.
  std::vector<std::pair<double, Mean>> points;
};

struct LogPlot {
  /// The name of the file that the plot is saved as.
  std::string name;
  std::string title;
  Provenance provenance;
  std::string x_title;
  std::string y_unit;
  std::vector<Curve> curves;
};

/// Draws on logarithmic axes, in several panels if the line styles run out. It needs two values of x.
Html draw_log_plot(const LogPlot& plot);

/// Summarises the best points at the largest size, the crossovers and the caveats.
std::string sweep_answer(const Subject& subject);

/// Lists each kernel's findings, and plots its time and energy against size and cores.
Html sweep_section(const Subject& subject);

}  // namespace wattbench::report
