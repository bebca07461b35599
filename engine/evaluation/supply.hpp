#pragma once

#include <optional>
#include <string>

#include "domain/meter/calibration.hpp"

// Reads the setting for a power supply's curve: "C0,C1,C2", "fit", or "fit:CHANNEL".
namespace wattbench {

/// Returns nothing if the curve is to be fitted. Throws InputError if the text is invalid.
std::optional<SupplyCurve> parse_supply_curve(const std::string& text);

/// Returns the channel that measures the supply's output. An empty name means the first built-in sensor.
std::string supply_output_channel(const std::string& text);

SupplyCurve fit_supply_file(const std::string& file);

/// On the command line, the setting may also name a file of points. This replaces such a name by its curve.
std::string supply_curve_text(const std::string& text_or_file);

}  // namespace wattbench
