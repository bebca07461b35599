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

// These functions look for evidence of a cause in what was recorded beside the watts, and describe it in
// words.

/// Looks for throttling, a lower clock or a temperature at its limit that occurs only when the loads run
/// together.
std::optional<std::string> signs_of_throttling(std::span<const Phase> phases, const Condition& combination);

/// Looks for combinations that should differ, but all stop at the campaign's highest power.
std::optional<std::string> signs_of_a_cap(const SuperpositionRow& row, const Results& results);

/// Looks for watts that equal volts times amperes under every condition.
std::optional<std::string> signs_of_apparent_power(std::span<const Phase> phases, const Results& results);

}  // namespace wattbench
