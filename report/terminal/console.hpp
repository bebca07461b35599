#pragma once

#include <string>

#include "domain/campaign/campaign.hpp"

// Standard error: notices, warnings and progress. Safe from any thread.
namespace wattbench {

void say(const std::string& message);

/// "block 2 of 6, phase 17 of 78, 11 min left: cpu+disk"
std::string describe(const Progress& progress);

/// Called once a phase. On a terminal it redraws one line.
void show_progress(const Progress& progress);
void show_live_line(const std::string& text);
void clear_progress();

}  // namespace wattbench
