#pragma once

#include "core/results.hpp"

namespace wattbench {

/// Each task's figures, with their ratios.
void print_tasks(const Results& results);

}  // namespace wattbench
