#pragma once

#include <span>

#include "opencl/npb/apps/grid.hpp"

// The flow that all three applications solve for: where it starts, and how a result is measured.
namespace wattbench::npb::apps {

Field exact_state(Grid grid);
Field initial_state(Grid grid);

/// The root mean square over the interior, from whole rows of squares or of sums of them.
Components norms_from_squares(Grid grid, std::span<const double> rows);
/// Of the difference from the exact state.
Components error_norms(Grid grid, const Field& state);
/// Of the pressure, over the faces of LU's box.
double surface_integral(Grid grid, const Field& state);

}  // namespace wattbench::npb::apps
