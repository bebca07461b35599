#pragma once

#include <cstdint>
#include <span>

#include "opencl/npb/apps/grid.hpp"
#include "opencl/npb/harness/benchmark.hpp"

// BT, SP and LU: three methods that advance the same fluid flow toward a known steady state.
namespace wattbench::npb::apps {

enum class Method : std::uint8_t { bt, sp, lu };

/// One class of one application, with its official results.
struct Problem {
  Grid grid{};
  int steps = 0;
  Components residual_norms{};
  Components error_norms{};
  /// Only LU verifies a surface integral.
  double surface_integral = 0;
};

Problem problem_of(Method method, Class size);

/// Returns the number of doubles in one eliminated equation of BT or SP.
inline std::size_t equation_doubles(Method method) {
  return method == Method::bt ? bt_equation_size : sp_equation_size;
}

Field exact_state(Grid grid);
Field initial_state(Grid grid);

/// Returns the root mean square over the interior, given whole rows of squares or of sums of squares.
Components norms_from_squares(Grid grid, std::span<const double> rows);
/// Returns the norms of the difference between the state and the exact state.
Components error_norms(Grid grid, const Field& state);
/// Integrates the pressure over the faces of the box that LU verifies.
double surface_integral(Grid grid, const Field& state);

double operations(Method method, Class size);
std::unique_ptr<Benchmark> on_host(Method method, const Setup& setup);
std::unique_ptr<Benchmark> on_device(Method method, const Setup& setup, Session& session);

}  // namespace wattbench::npb::apps
