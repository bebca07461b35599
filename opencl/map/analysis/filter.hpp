#pragma once

#include <vector>

#include "opencl/map/analysis/scaling.hpp"

namespace wattbench::mapping {

/// Orders the features by their mutual information with the winner of each pair of processors, and drops any
/// that is highly correlated with an earlier one. `points` are the scaled features of the examples.
std::vector<std::size_t> filter_features(const Examples& examples, const std::vector<Point>& points,
                                         const std::vector<std::size_t>& varying);

}  // namespace wattbench::mapping
