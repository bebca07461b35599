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

/// Each cost over the least, from their logarithms.
std::vector<double> relative_costs(std::span<const double> log_costs);

/// The chance that each of some processors is the best of them, from their expected costs in any unit.
std::vector<double> chances_of_being_best(const Sureness& sureness, double novelty,
                                          std::span<const double> costs);

/// The one under which the outcomes are likeliest. With none, every processor has the same chance.
Sureness fit_sureness(const std::vector<Outcome>& outcomes);

}  // namespace wattbench::mapping
