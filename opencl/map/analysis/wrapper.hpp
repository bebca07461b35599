#pragma once

#include <vector>

#include "opencl/map/analysis/trials.hpp"

namespace wattbench::mapping {

/// Forward selection (Kohavi and John, 1997): from none, adds the candidate that most lowers the trials'
/// loss, until none does. Of equals it takes the earlier.
std::vector<std::size_t> wrap_features(const TrainingPart& part, Trials trials,
                                       std::vector<std::size_t> candidates);

}  // namespace wattbench::mapping
