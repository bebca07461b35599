#pragma once

#include "base/text/json.hpp"
#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// For each kernel, a row for each point and then the findings.
void print_sweep(const Results& results, const Page& page);

Json sweep_findings_json(const Results& results);

}  // namespace wattbench
