#pragma once

#include <span>
#include <vector>

#include "opencl/map/analysis/examples.hpp"
#include "opencl/map/model/processor_ranking.hpp"

// From neighbours to expected costs.
namespace wattbench::mapping {

/// 1 at no distance, a half at `midpoint`, and 1/17 at twice that.
double nearness(double distance, double midpoint);

/// Shares `total` among them by the inverse squares of their distances (Shepard, 1968).
void weigh(std::span<Neighbour> neighbours, double total);

/// The neighbours' log costs by their weights, and `fixed` for what those leave of 1.
std::vector<double> blend(const Examples& examples, std::span<const Neighbour> neighbours,
                          std::span<const double> fixed);

}  // namespace wattbench::mapping
