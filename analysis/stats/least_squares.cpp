#include "analysis/stats/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace wattbench {

LeastSquares::Solution LeastSquares::solve() const {
  const Eigen::Index size = std::ssize(moments_);
  const Eigen::Map<const Eigen::VectorXd> moments(moments_.data(), size);
  Eigen::MatrixXd gram = Eigen::Map<const Eigen::MatrixXd>(gram_.data(), size, size);
  // Keeps unknowns that the rows cannot tell apart from running off.
  gram.diagonal() *= 1 + 1e-13;
  const Eigen::VectorXd unknowns = gram.ldlt().solve(moments);
  return {{unknowns.begin(), unknowns.end()}, std::max(0.0, squares_ - unknowns.dot(moments))};
}

std::vector<double> LeastSquares::unit_variances() const {
  const Eigen::Index size = std::ssize(moments_);
  Eigen::MatrixXd gram = Eigen::Map<const Eigen::MatrixXd>(gram_.data(), size, size);
  gram.diagonal() *= 1 + 1e-9;
  const auto factors = gram.ldlt();
  std::vector<double> variances;
  for (Eigen::Index unknown = 0; unknown < size; ++unknown) {
    const Eigen::VectorXd unit = Eigen::VectorXd::Unit(size, unknown);
    const Eigen::VectorXd column = factors.solve(unit);
    variances.push_back(column[unknown]);
  }
  return variances;
}

std::vector<double> two_way_residuals(std::vector<double> values, std::span<const TableCell> cells) {
  if (cells.empty()) {
    return values;
  }
  const std::size_t groups = 1 + std::max(std::ranges::max(cells, {}, &TableCell::row).row,
                                          std::ranges::max(cells, {}, &TableCell::column).column);
  std::vector<double> sums(groups);
  std::vector<double> counts(groups);
  // A table with empty cells needs several rounds.
  for (int round = 0; round < 12; ++round) {
    const auto group = round % 2 == 0 ? &TableCell::row : &TableCell::column;
    std::ranges::fill(sums, 0);
    std::ranges::fill(counts, 0);
    for (std::size_t index = 0; index < values.size(); ++index) {
      sums[cells[index].*group] += values[index];
      ++counts[cells[index].*group];
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] -= sums[cells[index].*group] / counts[cells[index].*group];
    }
  }
  return values;
}

double dot_product(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

std::vector<double> fit_polynomial(std::span<const Point> points, int degree) {
  // Powers of an x that lies between -1 and 1 keep the equations well conditioned.
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::x);
  const double centre = (lowest.x + highest.x) / 2;
  const double reach = (highest.x - lowest.x) / 2;
  const auto unknowns = static_cast<std::size_t>(degree) + 1;
  LeastSquares fit(unknowns);
  for (const Point& point : points) {
    std::vector<LeastSquares::Term> terms(unknowns);
    for (std::size_t power = 0; power < unknowns; ++power) {
      terms[power] = {power, std::pow((point.x - centre) / reach, static_cast<double>(power))};
    }
    fit.add(terms, point.y);
  }
  const std::vector<double> scaled = fit.solve().unknowns;
  std::vector<double> coefficients(unknowns);
  for (std::size_t power = unknowns; power > 0; --power) {
    for (std::size_t index = unknowns - 1; index > 0; --index) {
      coefficients[index] = (coefficients[index - 1] - centre * coefficients[index]) / reach;
    }
    coefficients[0] = scaled[power - 1] - centre * coefficients[0] / reach;
  }
  return coefficients;
}

}  // namespace wattbench
