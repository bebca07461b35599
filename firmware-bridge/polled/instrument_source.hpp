#pragma once

#include <vector>

#include "firmware-bridge/scheme.hpp"

namespace wattbench {

/// The kinds of meter whose drivers are in the program wattbench-meter.
std::vector<Scheme> instrument_schemes();

/// Whether a URL names one of those, or a command.
bool is_polled_meter(const std::string& url);

}  // namespace wattbench
