#pragma once

#include <string>
#include <vector>

#include "domain/meter/provenance.hpp"
#include "domain/results/results.hpp"

// The words that the terminal and the HTML report share for breakdowns.
namespace wattbench {

/// Formats a share as "12.5 %".
std::string share_text(double share);

/// Names the loads behind a row, each with the catalogue's note on it, as in "net.loopback (not the NIC)".
std::string loads_behind(const BreakdownRow& row, const Results& results);

/// Returns the sentences that say what the rows of a campaign's operating point can and cannot show.
std::vector<std::string> notes_on_operating_point(const Results& results);

/// These two functions need results that have a model.
std::string note_on_model(const Results& results);
Provenance provenance_of_task_components(const Results& results);

}  // namespace wattbench
