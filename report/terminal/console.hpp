#pragma once

#include <string>

#include "domain/campaign/campaign.hpp"

// Writes notices, warnings and progress to standard error. Any thread may call these functions.
namespace wattbench {

void say(const std::string& message);

/// "block 2 of 6, phase 17 of 78, 11 min left: cpu+disk"
std::string describe(const Progress& progress);

/// On a terminal, these two redraw a single line.
void show_progress(const Progress& progress);
void show_live_line(const std::string& text);
void clear_progress();

}  // namespace wattbench
