#pragma once

#include "analysis/phases/observations.hpp"

namespace wattbench {

/// Finds what a reader should know about the meter, the design and the loads before citing these results.
Warnings warnings_about(const Results& results, const Observations& observations);

}  // namespace wattbench
