#pragma once

#include <string>

#include "cli/output/page.hpp"
#include "core/json.hpp"
#include "core/results.hpp"

namespace wattbench {

/// Which campaign, database and channel the figures that follow are from.
void print_heading(const Results& results, const std::string& database, const Page& page = {});

/// With all that is derived for display.
Json results_json(const Results& results);

/// Tables with the warnings on standard error, or JSON with the warnings inside.
void print_results(const Results& results, const std::string& database, bool as_json, const Page& page = {});

}  // namespace wattbench
