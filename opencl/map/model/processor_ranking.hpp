#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace wattbench {

/// A training row on which a ranking is based.
struct Neighbour {
  std::size_t row = 0;
  /// The mean absolute difference in the selected features, in standard deviations.
  double distance = 0;
  /// The row's weight in the ranking.
  double weight = 0;
};

/// Processors are identified by their indices in the training set.
struct ProcessorRanking {
  /// The processors from best to worst.
  std::vector<std::size_t> sequence;
  /// Each processor's expected cost, divided by that of the best.
  std::vector<double> relative_cost;
  /// The nearest neighbour comes first.
  std::vector<Neighbour> neighbours;
  /// The distance to the nearest training row, over all the features.
  double novelty = 0;
  /// The weight of the fixed order in the ranking. It approaches 1 far from all the training rows.
  double fixed_order_weight = 1;
};

}  // namespace wattbench
