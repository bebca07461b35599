#pragma once

#include <span>
#include <vector>

#include "opencl/map/analysis/examples.hpp"
#include "opencl/map/model/processor_ranking.hpp"

namespace wattbench::mapping {

/// Returns 1 at no distance, 1/2 at `midpoint`, and 1/17 at twice that distance.
double nearness(double distance, double midpoint);

/// Divides `total` among the neighbours by the inverse squares of their distances (Shepard, 1968).
void weigh(std::span<Neighbour> neighbours, double total);

/// Returns the weighted mean of the neighbours' log costs. `fixed` gets the weight that they leave of 1.
std::vector<double> blend(const Examples& examples, std::span<const Neighbour> neighbours,
                          std::span<const double> fixed);

}  // namespace wattbench::mapping
