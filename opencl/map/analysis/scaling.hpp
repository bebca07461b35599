#pragma once

#include <span>
#include <vector>

#include "opencl/map/analysis/examples.hpp"

namespace wattbench::mapping {

/// Scaled features, in single precision because a search is bound by memory.
using Point = std::vector<float>;

/// ln(1 + x), mirrored for negative x, in standard deviations from the mean of the training rows.
class Scaling {
 public:
  explicit Scaling(const Examples& training);

  /// A feature that was constant in training is always 0.
  [[nodiscard]] Point point_of(std::span<const double> features) const;
  [[nodiscard]] std::vector<Point> points_of(const Examples& examples) const;
  [[nodiscard]] std::vector<std::size_t> varying_features() const;
  /// How far it is in the features that were constant, which have no deviation: a factor of e counts as one.
  [[nodiscard]] double distance_from_constants(std::span<const double> features) const;

 private:
  std::vector<double> means_;
  /// 0 for a constant.
  std::vector<double> inverse_deviations_;
};

}  // namespace wattbench::mapping
