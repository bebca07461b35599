#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "domain/meter/reading.hpp"
#include "domain/results/warning.hpp"

// Checks for signs that a clamp's watts are wrong.
namespace wattbench {

/// Whether a key is the voltage of a board that falls back on an assumed one when it has no sensor.
bool may_be_assumed_voltage(std::string_view key);

/// Warns of a voltage that never moves. Real mains varies by hundredths of a volt between reports.
std::optional<Warning> check_voltage(std::span<const double> volts);

std::optional<Warning> check_clamp_range(const ChannelTraits& channel, double lowest_w);

}  // namespace wattbench
