#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "domain/results/progress.hpp"

// Puts a running campaign's progress into words. The results are not yet safe for a terminal.
namespace wattbench {

/// "block 2 of about 6, phase 17 of 78, 11 min left: cpu+disk"
std::string describe(const Progress& progress);

/// "block 2 of about 6, 11 min left; 3 of 10 verdicts decided"
std::string describe_block(const Progress& progress);

/// Whether a log, which has a line for each block, needs a line for this progress.
bool is_worth_logging(const std::optional<Progress>& before, const Progress& now);

/// Returns a heading and a line for each verdict or comparison, as far as they fit. There are no lines before
/// the first results.
std::vector<std::string> interim_lines(const InterimResults& so_far, int columns, std::size_t most_lines);

}  // namespace wattbench
