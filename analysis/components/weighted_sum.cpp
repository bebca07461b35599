#include "analysis/components/weighted_sum.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/power-model/model_error.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {

WeightedSum& WeightedSum::operator+=(const WeightedSum& other) {
  for (const auto& [row, weight] : other.weights_) {
    weights_[row] += weight;
  }
  return *this;
}

WeightedSum WeightedSum::operator*(double factor) const {
  WeightedSum product = *this;
  for (auto& [row, weight] : product.weights_) {
    weight *= factor;
  }
  return product;
}

double WeightedSum::rise_w() const {
  double sum_w = 0;
  for (const auto& [row, weight] : weights_) {
    sum_w += weight * row->rise_w.value();
  }
  return sum_w;
}

ByBlock WeightedSum::in_blocks(const ByBlock& among) const {
  ByBlock sum_w = combine(among, -1, among);
  for (const auto& [row, weight] : weights_) {
    sum_w = combine(sum_w, weight, row->block_w);
  }
  return sum_w;
}

Mean WeightedSum::mean(const ByBlock& among, const Results& results) const {
  double net_weight = 0;
  double gross_weight = 0;
  double rounding_w = 0;
  ModelError error_w;
  double creep_error_w = 0;
  for (const auto& [row, weight] : weights_) {
    net_weight += weight;
    gross_weight += std::abs(weight);
    rounding_w += std::abs(weight) * row->rounding_w;
    error_w = error_w + model_error_w(results, *row) * weight;
    creep_error_w += weight * row->creep_error_w;
  }
  constexpr double arithmetic_error = 1e-9;
  if (gross_weight < arithmetic_error) {
    return {};
  }
  const std::vector<double> values_w = values_of(in_blocks(among));
  rounding_w = std::max(rounding_w, hidden_by_tie_w(values_w, gross_weight * results.half_step_w()));
  const bool is_difference = std::abs(net_weight) < arithmetic_error;
  Mean sum{mean_of(values_w),
           is_difference ? interval_95(values_w, rounding_w) : interval_of_amount(values_w, rounding_w)};
  sum.interval = widened_by(with_independent_error(sum.interval, sum.value, creep_error_w), error_w);
  return sum;
}

}  // namespace wattbench
