#pragma once

#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// What weakens a verdict, or would settle it.
std::vector<std::string> verdict_flags(const SuperpositionRow& row);

/// The table of verdicts, and under it the causes.
void print_verdicts(const Results& results, const Page& page);

}  // namespace wattbench
