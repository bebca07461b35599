#pragma once

#include <string>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

// Labelled stretches of whatever is being recorded. They are the phases of a campaign of kind `record`.
namespace wattbench {

/// Ends the open stretch, if there is one, and begins the next. Throws InputError if nothing is being
/// recorded.
Campaign begin_mark(Database& database, const std::string& label, const std::string& channel,
                    const std::string& usual_channel = "");

/// Ends the open stretch and its campaign. It takes a second or so, for the last readings to be stored.
Campaign end_marks(Database& database);

}  // namespace wattbench
