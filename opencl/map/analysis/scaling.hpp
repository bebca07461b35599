#pragma once

#include <span>
#include <vector>

#include "opencl/map/analysis/examples.hpp"

namespace wattbench::mapping {

/// Scaled features, in single precision because a search is bound by memory.
using Point = std::vector<float>;

/// Compresses each feature by ln(1 + x), mirrored for negative x, and standardises it over the training rows.
class Scaling {
 public:
  explicit Scaling(const Examples& training);

  /// A feature that was constant in training is always 0.
  [[nodiscard]] Point point_of(std::span<const double> features) const;
  [[nodiscard]] std::vector<Point> points_of(const Examples& examples) const;
  [[nodiscard]] std::vector<std::size_t> varying_features() const;
  /// Returns the distance in the features that were constant in training. A factor of e counts as 1.
  [[nodiscard]] double distance_from_constants(std::span<const double> features) const;

 private:
  std::vector<double> means_;
  /// This is 0 for a constant feature.
  std::vector<double> inverse_deviations_;
};

}  // namespace wattbench::mapping
