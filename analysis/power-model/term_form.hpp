#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// A term of a model, before its watts are fitted.
struct TermForm {
  std::vector<std::string> inputs;
  std::string component;
  /// The inputs at which the curve starts, bends and ends, in rising order. It starts at zero watts.
  std::vector<double> knots;
  /// A step stays level beyond its last knot. Any other curve goes on rising.
  bool is_step = false;
  /// The terms of one device count the same work in different ways, and share its cost. This is empty for a
  /// term that shares with none.
  std::string device;
};

/// Fits the terms to the rows by plain least squares, above a known idle power. Nothing is smoothed, and the
/// watts may fall, so the curves pass through every row that they can reach. A row that lacks an input has
/// none of it.
PowerModel fit_through(std::vector<TrainingRow> rows, double idle_w, const std::vector<TermForm>& forms);

}  // namespace wattbench
