#pragma once

#include <string>

#include "domain/results/results.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {

/// The first's figures less the second's.
void print_comparison(const Results& first, const Results& second, const std::string& database, bool as_json,
                      const Page& page);

}  // namespace wattbench
