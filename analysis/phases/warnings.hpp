#pragma once

#include <string>
#include <vector>

#include "analysis/phases/observations.hpp"

namespace wattbench {

/// What a reader of these results should know before citing them: observation, likely cause and remedy.
std::vector<std::string> warnings_about(const Results& results, const Observations& observations);

}  // namespace wattbench
