#pragma once

#include <vector>

#include "opencl/map/analysis/trials.hpp"

namespace wattbench::mapping {

/// Forward selection (Kohavi and John, 1997). It starts with no features, and adds the candidate that most
/// lowers the trials' loss until none does. Of equal candidates it takes the earlier.
std::vector<std::size_t> wrap_features(const TrainingPart& part, Trials trials,
                                       std::vector<std::size_t> candidates);

}  // namespace wattbench::mapping
