#pragma once

#include <optional>
#include <span>
#include <string>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Finds and ranks the causes of each `not additive` verdict. `apparent_power` is the meter's own evidence,
/// if any, that it reads apparent power.
void explain_interactions(Results& results, std::span<const Phase> phases,
                          const std::optional<std::string>& apparent_power = std::nullopt);

}  // namespace wattbench
