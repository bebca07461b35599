#pragma once

#include <string>

#include "domain/results/progress.hpp"

// Writes notices, warnings and progress to standard error. Any thread may call these functions.
namespace wattbench {

void say(const std::string& message);

/// On a terminal, this redraws the results so far and the time left. Elsewhere it calls `log_progress`.
void show_progress(const Progress& progress);
/// Writes a line for each block, and never moves the cursor.
void log_progress(const Progress& progress);
/// On a terminal, this redraws a single line.
void show_live_line(const std::string& text);
void clear_progress();

}  // namespace wattbench
