#pragma once

#include <cstdint>
#include <vector>

#include "opencl/npb/cg/problem.hpp"

namespace wattbench::npb::cg {

struct Entry {
  std::size_t index;
  double value;
};

/// The official matrix: a weighted sum of the outer products of random sparse vectors, with a shifted
/// diagonal.
class MatrixRows {
 public:
  explicit MatrixRows(const Problem& problem);

  /// In the order of the columns.
  [[nodiscard]] std::vector<Entry> row(std::size_t index) const;

 private:
  double diagonal_;
  std::vector<std::vector<Entry>> vectors_;
  /// For each row, the vectors that have an entry there, and that entry times the vector's weight.
  std::vector<std::vector<Entry>> contributions_;
};

}  // namespace wattbench::npb::cg
