#pragma once

#include <vector>

#include "firmware-bridge/scheme.hpp"

namespace wattbench {

/// The kinds of meter whose drivers are in the program wattbench-meter.
std::vector<Scheme> instrument_schemes();

}  // namespace wattbench
