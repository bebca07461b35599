#include <cmath>
#include <numeric>

#include "opencl/npb/apps/problem.hpp"

namespace wattbench::npb::apps {
namespace {

/// The exact state is a constant plus a quartic in each coordinate, with coefficients by power and by axis.
constexpr Components exact_constant{2, 1, 2, 2, 5};
constexpr std::array<std::array<Components, axes>, 4> exact_coefficients{{
    {{{0, 0, 2, 2, 4}, {0, 0, 0, 0, 3}, {4, 0, 0, 0, 2}}},
    {{{5, 1, 0, 0, 0.1}, {3, 2, 2, 2, 0.4}, {0.5, 3, 3, 3, 0.3}}},
    {{{0.02, 0.01, 0.04, 0.03, 0.05}, {0.01, 0.03, 0.03, 0.05, 0.04}, {0.03, 0.02, 0.05, 0.04, 0.03}}},
    {{{0.5, 0.4, 0.3, 0.2, 0.1}, {0.4, 0.3, 0.5, 0.1, 0.3}, {0.3, 0.5, 0.4, 0.3, 0.2}}},
}};

using Position = std::array<double, axes>;

Position position_of(Grid grid, Index index) {
  const double spacing = 1.0 / (grid.n - 1);
  return {index.along[x_axis] * spacing, index.along[y_axis] * spacing, index.along[z_axis] * spacing};
}

double exact_value(const Position& position, std::size_t component) {
  double value = exact_constant[component];
  for (std::size_t axis = 0; axis < axes; ++axis) {
    double power = 1;
    for (const auto& by_axis : exact_coefficients) {
      power *= position[axis];
      value += by_axis[axis][component] * power;
    }
  }
  return value;
}

/// Interpolates between the exact values on the two faces at the ends of an axis.
double interpolated(const Position& position, std::size_t component, std::size_t axis) {
  Position low = position;
  Position high = position;
  low[axis] = 0;
  high[axis] = 1;
  return (1 - position[axis]) * exact_value(low, component) + position[axis] * exact_value(high, component);
}

double blended_value(const Position& position, std::size_t component) {
  const double x = interpolated(position, component, x_axis);
  const double y = interpolated(position, component, y_axis);
  const double z = interpolated(position, component, z_axis);
  return x + y + z - x * y - x * z - y * z + x * y * z;
}

std::size_t element_of(Grid grid, Index index, std::size_t component) {
  const int element = offset_of(grid, index) + static_cast<int>(component) * component_stride(grid);
  return static_cast<std::size_t>(element);
}

template <typename ValueAt>
Field field_of(Grid grid, const ValueAt& value_at) {
  Field field = zero_field(grid);
#pragma omp parallel for schedule(static)
  for (int row = 0; row < grid.n * grid.n; ++row) {
    for (std::size_t component = 0; component < components; ++component) {
      for (int i = 0; i < grid.n; ++i) {
        const Index index = index_at(i, row % grid.n, row / grid.n);
        field[element_of(grid, index, component)] = value_at(index, component);
      }
    }
  }
  return field;
}

double pressure_at(Grid grid, const Field& state, Index index) {
  const auto value = [&](std::size_t component) { return state[element_of(grid, index, component)]; };
  const double momentum_squared = value(1) * value(1) + value(2) * value(2) + value(3) * value(3);
  return 0.4 * (value(4) - 0.5 * momentum_squared / value(0));
}

/// Sums the mean pressure at a cell's corners over the cells of one face of a box.
double face_sum(Grid grid, const Field& state, Index corner, Index far_corner, int normal) {
  const int across = (normal + 1) % axes;
  const int up = (normal + 2) % axes;
  double sum = 0;
  for (Index row = corner; row.along[up] < far_corner.along[up]; row = moved(row, up, 1)) {
    for (Index cell = row; cell.along[across] < far_corner.along[across]; cell = moved(cell, across, 1)) {
      for (const Index point : {cell, moved(cell, across, 1)}) {
        sum += pressure_at(grid, state, point) + pressure_at(grid, state, moved(point, up, 1));
      }
    }
  }
  return sum / 4;
}

}  // namespace

Field exact_state(Grid grid) {
  return field_of(grid, [&](Index index, std::size_t component) {
    return exact_value(position_of(grid, index), component);
  });
}

Field initial_state(Grid grid) {
  return field_of(grid, [&](Index index, std::size_t component) {
    const Position position = position_of(grid, index);
    return is_interior(grid, index) ? blended_value(position, component) : exact_value(position, component);
  });
}

Components norms_from_squares(Grid grid, std::span<const double> rows) {
  const auto run_size = static_cast<std::size_t>(component_stride(grid));
  Components norms{};
  for (std::size_t run = 0; run < rows.size() / run_size; ++run) {
    const std::span<const double> squares = rows.subspan(run * run_size, run_size);
    norms[run % components] += std::reduce(squares.begin(), squares.end());
  }
  for (double& norm : norms) {
    norm = std::sqrt(norm / std::pow(grid.n - 2, 3));
  }
  return norms;
}

Components error_norms(Grid grid, const Field& state) {
  const Field squares = field_of(grid, [&](Index index, std::size_t component) {
    const double error =
        state[element_of(grid, index, component)] - exact_value(position_of(grid, index), component);
    return is_interior(grid, index) ? error * error : 0;
  });
  return norms_from_squares(grid, squares);
}

double surface_integral(Grid grid, const Field& state) {
  const Index low = index_at(1, 1, 2);
  const Index high = index_at(grid.n - 2, grid.n - 3, grid.n - 2);
  double sum = 0;
  for (int normal = 0; normal < axes; ++normal) {
    const Index opposite = moved(low, normal, high.along[normal] - low.along[normal]);
    sum += face_sum(grid, state, low, high, normal) + face_sum(grid, state, opposite, high, normal);
  }
  return sum / second_difference_weight(grid);
}

}  // namespace wattbench::npb::apps
