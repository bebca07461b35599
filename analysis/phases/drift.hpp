#pragma once

#include <optional>

#include "domain/results/results.hpp"

namespace wattbench {

/// The straight line through each block's mean over all conditions. Nothing with fewer than three whole
/// blocks.
std::optional<Mean> drift_of(const Results& results);

}  // namespace wattbench
