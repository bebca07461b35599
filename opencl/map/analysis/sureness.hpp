#pragma once

#include <span>
#include <vector>

#include "domain/training/ranking_model.hpp"

namespace wattbench::mapping {

/// A ranking, and the processor that was in fact best.
struct Outcome {
  std::vector<double> relative_cost;
  double novelty = 0;
  std::size_t best = 0;
};

/// Returns each cost divided by the lowest, given their logarithms.
std::vector<double> relative_costs(std::span<const double> log_costs);

/// Returns the probability that each of some processors is the best, given their expected costs in any unit.
std::vector<double> chances_of_being_best(const Sureness& sureness, double novelty,
                                          std::span<const double> costs);

/// Finds the parameters of maximum likelihood. With no outcomes, every processor gets the same probability.
Sureness fit_sureness(const std::vector<Outcome>& outcomes);

}  // namespace wattbench::mapping
