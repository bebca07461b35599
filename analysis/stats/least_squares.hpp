#pragma once

#include <span>
#include <vector>

namespace wattbench {

/// Accumulates the normal equations of a weighted linear fit whose rows are sparse.
class LeastSquares {
 public:
  struct Term {
    std::size_t unknown = 0;
    double factor = 0;
  };

  explicit LeastSquares(std::size_t unknowns) : gram_(unknowns * unknowns), moments_(unknowns) {}

  void add(std::span<const Term> terms, double value, double weight = 1) {
    for (const Term& row : terms) {
      moments_[row.unknown] += weight * row.factor * value;
      for (const Term& column : terms) {
        gram_[row.unknown * moments_.size() + column.unknown] += weight * row.factor * column.factor;
      }
    }
    squares_ += weight * value * value;
  }

  struct Solution {
    /// An unknown that appears in no row is zero.
    std::vector<double> unknowns;
    double residual_squares = 0;
  };

  [[nodiscard]] Solution solve() const;
  /// The variance of each unknown if a row of weight one has a variance of one. It is huge for unknowns that
  /// the rows cannot tell apart.
  [[nodiscard]] std::vector<double> unit_variances() const;

 private:
  std::vector<double> gram_;
  std::vector<double> moments_;
  double squares_ = 0;
};

/// Where a value lies in a table that may have empty cells. Rows and columns count from zero.
struct TableCell {
  std::size_t row = 0;
  std::size_t column = 0;
};

/// Takes out of the values whatever a level for each row and a level for each column can explain.
std::vector<double> two_way_residuals(std::vector<double> values, std::span<const TableCell> cells);

double dot_product(std::span<const double> left, std::span<const double> right);

struct Point {
  double x = 0;
  double y = 0;
};

/// Returns the coefficients, starting with the constant. There must be more distinct x than the degree.
std::vector<double> fit_polynomial(std::span<const Point> points, int degree);

}  // namespace wattbench
