#pragma once

#include <cstdint>

#include "opencl/npb/apps/grid.hpp"
#include "opencl/npb/harness/benchmark.hpp"

namespace wattbench::npb::apps {

enum class Method : std::uint8_t { bt, sp, lu };

/// One class of one application, with its official results.
struct Problem {
  Grid grid{};
  int steps = 0;
  Components residual_norms{};
  Components error_norms{};
  /// Only LU has one.
  double surface_integral = 0;
};

Problem problem_of(Method method, Class size);
double operations_of(Method method, Class size);

/// For one eliminated equation of BT or SP.
inline std::size_t equation_doubles(Method method) {
  return method == Method::bt ? bt_equation_size : sp_equation_size;
}

}  // namespace wattbench::npb::apps
