#pragma once

#include <functional>
#include <vector>

#include "opencl/map/analysis/scaling.hpp"
#include "opencl/map/model/processor_ranking.hpp"

namespace wattbench::mapping {

/// Finds the nearest points exactly, by their mean absolute difference in some of the features. Squares would
/// let the few features that follow the size outweigh the many that tell one kernel from another.
class NeighbourSearch {
 public:
  NeighbourSearch(const std::vector<Point>& points, std::vector<std::size_t> features);

  /// Returns up to `count` points without weights, the nearest first. Each `row` is an index into the points.
  [[nodiscard]] std::vector<Neighbour> nearest(const Point& query, std::size_t count,
                                               const std::function<bool(std::size_t)>& is_hidden = {}) const;

 private:
  std::vector<std::size_t> features_;
  /// The points' indices in the order of the leaves of a k-d tree, so that each block of them is compact.
  std::vector<std::size_t> places_;
  /// For each block of points, and each feature, the points' values side by side.
  std::vector<float> values_;
  /// The corners of the box around each block, laid out as the points are.
  std::vector<float> lows_;
  std::vector<float> highs_;
};

}  // namespace wattbench::mapping
