#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "domain/training/training_set.hpp"

namespace wattbench::mapping {

/// A training row, as the learner sees it.
struct Example {
  /// Its place in the training set.
  std::size_t row = 0;
  /// Counted from 0.
  std::size_t program = 0;
  std::vector<double> features;
  /// The logarithm of each processor's cost, less their mean, so that long and short kernels weigh alike.
  std::vector<double> log_costs;
};

using Examples = std::vector<Example>;

/// By energy, only the rows that have joules for every processor.
Examples examples_of(const TrainingSet& set, RankBy by);

std::size_t count_programs(const Examples& examples);

/// Sorted, these give the fixed order.
std::vector<double> mean_log_costs(const Examples& examples);

/// The processors from the cheapest to the dearest. Equals keep their order.
std::vector<std::size_t> sequence_of(std::span<const double> costs);

/// The numbers below `count`, in an order that depends only on the seed, whatever the standard library.
std::vector<std::size_t> shuffled_places(std::size_t count, std::uint64_t seed);

/// Each row gets another's costs, so that features tell nothing.
Examples with_shuffled_costs(const Examples& examples, std::uint64_t seed);

}  // namespace wattbench::mapping
