#pragma once

#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// A row for each benchmark and back end: one table of speed and, with a meter, one of energy.
void print_benchmarks(const Results& results, const Page& page);

}  // namespace wattbench
