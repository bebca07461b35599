#pragma once

#include <optional>
#include <string>

#include "domain/meter/calibration.hpp"

// How a campaign is told of its power supply's curve: "C0,C1,C2", "fit", or "fit:CHANNEL".
namespace wattbench {

/// Nothing for one that is to be fitted. Throws InputError for any other text.
std::optional<SupplyCurve> parse_supply_curve(const std::string& text);

/// The channel that stands for the supply's output, or nothing for the first built-in sensor.
std::string supply_output_channel(const std::string& text);

SupplyCurve fit_supply_file(const std::string& file);

/// For the command line, where it may also be a file of points: that becomes its curve.
std::string supply_curve_text(const std::string& text_or_file);

}  // namespace wattbench
