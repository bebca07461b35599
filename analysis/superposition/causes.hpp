#pragma once

#include <optional>
#include <span>
#include <string>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Ranks what the evidence supports for each `not additive`. `apparent_power` is the evidence for that, where
/// the meter itself gives any.
void explain_interactions(Results& results, std::span<const Phase> phases,
                          const std::optional<std::string>& apparent_power = std::nullopt);

}  // namespace wattbench
