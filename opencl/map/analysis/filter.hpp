#pragma once

#include <vector>

#include "opencl/map/analysis/scaling.hpp"

namespace wattbench::mapping {

/// Orders the features by their mutual information with which of each two processors is the better, and drops
/// any that is highly correlated with one before it. `points` are the examples', scaled by them alone.
std::vector<std::size_t> filter_features(const Examples& examples, const std::vector<Point>& points,
                                         const std::vector<std::size_t>& varying);

}  // namespace wattbench::mapping
