#pragma once

#include <string>

#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// What a calibration found of each channel, and the scale.
void print_calibration(const Results& results, const Page& page);

std::string describe(const SupplyCurve& curve);

}  // namespace wattbench
