#pragma once

#include <optional>

#include "domain/results/timeline.hpp"
#include "engine/evaluation/evaluation.hpp"

namespace wattbench {

/// Evaluates a campaign and reads its timeline. The campaigns on one page share a limit on plotted points.
ResultsWithTimeline evaluate_with_timeline(Database& database, const Campaign& campaign,
                                           const SecondLook& look, std::size_t campaigns_on_page);

/// Returns nothing if the database has no recording.
std::optional<ResultsWithTimeline> read_latest_recording(Database& database);

}  // namespace wattbench
