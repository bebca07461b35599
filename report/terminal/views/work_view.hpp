#pragma once

#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// Each task's figures, with their ratios.
void print_tasks(const Results& results, const Page& page);

}  // namespace wattbench
