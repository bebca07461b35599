#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace wattbench {

/// A training row that a ranking rests on.
struct Neighbour {
  std::size_t row = 0;
  /// In standard deviations of the chosen features, as a mean absolute difference.
  double distance = 0;
  /// Its share of the ranking.
  double weight = 0;
};

/// Processors go by their places in the training set.
struct ProcessorRanking {
  /// From best to worst.
  std::vector<std::size_t> sequence;
  /// For each processor, its expected cost over the best one's.
  std::vector<double> relative_cost;
  /// The nearest first.
  std::vector<Neighbour> neighbours;
  /// The distance to the nearest training row, over all the features.
  double novelty = 0;
  /// The share of the ranking that comes from the fixed order: 1 far from all training rows.
  double fixed_order_weight = 1;
};

}  // namespace wattbench
