#pragma once

#include <string>

#include "base/text/json.hpp"
#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// Which campaign, database and channel the figures that follow are from.
void print_heading(const Results& results, const std::string& database, const Page& page = {});

/// With all that is derived for display.
Json results_json(const Results& results);

/// Tables with the warnings on standard error, or JSON with the warnings inside.
void print_results(const Results& results, const std::string& database, bool as_json, const Page& page = {});

}  // namespace wattbench
