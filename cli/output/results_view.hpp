#pragma once

#include <string>

#include "core/results.hpp"

namespace wattbench {

/// Tables with the warnings on standard error, or JSON with the warnings inside.
void print_results(const Results& results, const std::string& database, bool as_json);

}  // namespace wattbench
