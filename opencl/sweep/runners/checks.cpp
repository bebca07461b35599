#include <limits>

#include "opencl/sweep/description/built_in.hpp"
#include "opencl/sweep/runners/values.hpp"

namespace wattbench::sweep {
namespace {

void require_near(double found, double right, double tolerance, const char* what, std::size_t index) {
  if (const bool is_right = std::abs(found - right) <= tolerance * std::abs(right); !is_right) {
    throw Failure("wrong result: {} {} is {:.15g}, and should be {:.15g}", what, index, found, right);
  }
}

/// Compares each slice with the arctangent, in a form that does not subtract nearly equal numbers.
template <typename Real>
void check_integral(const std::vector<Values>& values) {
  const auto slices = view_as<Real>(values[0].result);
  const double width = 1 / static_cast<double>(slices.size());
  const double strip = width / strips_per_item;
  const double tolerance =
      strip * strip + strips_per_item * static_cast<double>(std::numeric_limits<Real>::epsilon()) / 4;
  for (std::size_t index = 0; index < slices.size(); ++index) {
    const double start = static_cast<double>(index) * width;
    require_near(slices[index], 4 * std::atan(width / (1 + start * (start + width))), tolerance, "slice",
                 index);
  }
}

template <typename Real>
std::vector<double> times_vector(const npb::HostArray<std::byte>& bytes, const std::vector<double>& vector) {
  const auto matrix = view_as<Real>(bytes);
  std::vector<double> product(vector.size());
  for (std::size_t row = 0; row < vector.size(); ++row) {
    for (std::size_t column = 0; column < vector.size(); ++column) {
      product[row] += matrix[row * (vector.size() + row_padding) + column] * vector[column];
    }
  }
  return product;
}

/// Applies Freivalds's check, c r = a (b r), with weights r that differ from column to column.
template <typename Real>
void check_product(const std::vector<Values>& values, std::size_t side) {
  std::vector<double> weights(side);
  for (std::size_t column = 0; column < side; ++column) {
    weights[column] = 2 + std::sin(static_cast<double>(column));
  }
  const std::vector<double> found = times_vector<Real>(values[0].result, weights);
  const std::vector<double> right =
      times_vector<Real>(values[1].initial, times_vector<Real>(values[2].initial, weights));
  for (std::size_t row = 0; row < side; ++row) {
    require_near(found[row], right[row], sizeof(Real) == sizeof(float) ? 1e-5 : 1e-12,
                 "the weighted sum of row", row);
  }
}

template <typename Real>
void check_stream(const std::vector<Values>& values) {
  const auto a = view_as<Real>(values[0].result);
  const auto b = view_as<Real>(values[1].initial);
  const auto c = view_as<Real>(values[2].initial);
  for (std::size_t index = 0; index < a.size(); ++index) {
    require_near(a[index], b[index] + stream_factor * static_cast<double>(c[index]),
                 4 * std::numeric_limits<Real>::epsilon(), "element", index);
  }
}

template <typename Real>
void check_built_in(BuiltIn which, const Shape& shape, const std::vector<Values>& values) {
  if (which == BuiltIn::integrate) {
    check_integral<Real>(values);
  } else if (which == BuiltIn::matmul) {
    check_product<Real>(values, static_cast<std::size_t>(shape.global) * block_side);
  } else {
    check_stream<Real>(values);
  }
}

}  // namespace

void check_result(const Description& kernel, const Shape& shape, const std::vector<Values>& values) {
  if (!kernel.built_in) {
    check_expected(kernel, shape, values);
  } else if (kernel.arguments.front().type == Type::f64) {
    check_built_in<double>(*kernel.built_in, shape, values);
  } else {
    check_built_in<float>(*kernel.built_in, shape, values);
  }
}

}  // namespace wattbench::sweep
