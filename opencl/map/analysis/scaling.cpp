#include "opencl/map/analysis/scaling.hpp"

#include <cmath>

namespace wattbench::mapping {
namespace {

/// A smaller deviation is only the rounding error in the mean of a constant.
constexpr double least_deviation = 1e-9;

double compressed(double value) { return std::copysign(std::log1p(std::abs(value)), value); }

}  // namespace

Scaling::Scaling(const Examples& training) {
  const auto count = static_cast<double>(training.size());
  std::vector<double> column(training.size());
  for (std::size_t feature = 0; feature < training.front().features.size(); ++feature) {
    double mean = 0;
    for (std::size_t row = 0; row < training.size(); ++row) {
      column[row] = compressed(training[row].features[feature]);
      mean += column[row] / count;
    }
    double variance = 0;
    for (const double value : column) {
      variance += (value - mean) * (value - mean) / count;
    }
    means_.push_back(mean);
    inverse_deviations_.push_back(std::sqrt(variance) > least_deviation ? 1 / std::sqrt(variance) : 0);
  }
}

Point Scaling::point_of(std::span<const double> features) const {
  Point point(means_.size());
  for (std::size_t feature = 0; feature < point.size(); ++feature) {
    point[feature] =
        static_cast<float>((compressed(features[feature]) - means_[feature]) * inverse_deviations_[feature]);
  }
  return point;
}

std::vector<Point> Scaling::points_of(const Examples& examples) const {
  std::vector<Point> points;
  points.reserve(examples.size());
  for (const Example& example : examples) {
    points.push_back(point_of(example.features));
  }
  return points;
}

std::vector<std::size_t> Scaling::varying_features() const {
  std::vector<std::size_t> varying;
  for (std::size_t feature = 0; feature < means_.size(); ++feature) {
    if (inverse_deviations_[feature] > 0) {
      varying.push_back(feature);
    }
  }
  return varying;
}

double Scaling::distance_from_constants(std::span<const double> features) const {
  double sum = 0;
  for (std::size_t feature = 0; feature < means_.size(); ++feature) {
    if (inverse_deviations_[feature] == 0) {
      sum += std::abs(compressed(features[feature]) - means_[feature]);
    }
  }
  return sum / static_cast<double>(means_.size());
}

}  // namespace wattbench::mapping
