#pragma once

#include "cli/output/page.hpp"
#include "core/json.hpp"
#include "core/results.hpp"

namespace wattbench {

/// For each kernel, a row for each point and then the findings.
void print_sweep(const Results& results, const Page& page);

Json sweep_findings_json(const Results& results);

}  // namespace wattbench
