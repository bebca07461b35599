#pragma once

#include <string>

#include "core/results.hpp"

namespace wattbench {

/// Which campaign, database and channel the figures that follow are from.
void print_heading(const Results& results, const std::string& database);

/// Tables with the warnings on standard error, or JSON with the warnings inside.
void print_results(const Results& results, const std::string& database, bool as_json);

}  // namespace wattbench
