#pragma once

#include "core/results.hpp"

namespace wattbench {

/// The table of verdicts, and under it the causes and what would settle the rest.
void print_verdicts(const Results& results);

}  // namespace wattbench
