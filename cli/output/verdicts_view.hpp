#pragma once

#include "cli/output/page.hpp"
#include "core/results.hpp"

namespace wattbench {

/// What weakens a verdict, or would settle it.
std::vector<std::string> verdict_flags(const SuperpositionRow& row);

/// The table of verdicts, and under it the causes.
void print_verdicts(const Results& results, const Page& page);

}  // namespace wattbench
