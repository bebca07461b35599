#pragma once

#include "cli/output/page.hpp"
#include "core/results.hpp"

namespace wattbench {

/// Each task's figures, with their ratios.
void print_tasks(const Results& results, const Page& page);

}  // namespace wattbench
