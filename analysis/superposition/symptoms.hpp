#pragma once

#include <optional>
#include <span>
#include <string>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

// Evidence in what was recorded beside the watts. Each gives it in words, or nothing.
namespace wattbench {

/// A throttle that was on, a clock that was lower, or a temperature at its limit, only when the loads ran
/// together.
std::optional<std::string> signs_of_throttling(std::span<const Phase> phases, const Condition& combination);

/// Combinations that should differ, and all stop at the campaign's highest power.
std::optional<std::string> signs_of_a_cap(const SuperpositionRow& row, const Results& results);

/// Watts that are volts times amperes under every condition.
std::optional<std::string> signs_of_apparent_power(std::span<const Phase> phases, const Results& results);

}  // namespace wattbench
