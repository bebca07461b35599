#pragma once

#include <optional>
#include <span>
#include <string>

#include "domain/meter/reading.hpp"

// Signs that a clamp's watts are not what they seem. Each gives a warning with its remedy.
namespace wattbench {

/// Whether a key is the voltage of a board that falls back on an assumed one when it has no sensor.
bool may_be_assumed_voltage(std::string_view key);

/// Real mains wanders by hundredths of a volt from one report to the next.
std::optional<std::string> check_voltage(std::span<const double> volts);

std::optional<std::string> check_clamp_range(const ChannelTraits& channel, double lowest_w);

}  // namespace wattbench
