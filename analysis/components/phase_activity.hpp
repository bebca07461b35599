#pragma once

#include <functional>
#include <vector>

#include "domain/activity/activity.hpp"
#include "domain/campaign/phase.hpp"

// Samples of the activity counters do not begin and end with the phases. These functions deal with the edges.
namespace wattbench {

/// Returns the samples of a phase's machine that overlap a span, in order of time.
using ActivityReader = std::function<std::vector<ActivitySample>(const Phase&, TimeSpan)>;

/// Returns the means of the samples that lie wholly inside the span, which suits steady activity.
CounterValues steady_activity(const ActivityReader& read, const Phase& phase, TimeSpan span);

/// Cuts a slice of a task's phase into consecutive pieces, each with its mean activity. The machine was at
/// rest for the time `quiet` on each side of the phase, so whatever a sample at an edge counted beyond
/// `at_rest` happened inside the phase. A sample that reaches further out may hold other work, and its
/// neighbour stands in for it. Returns nothing if the usable samples cover less than half of the slice.
std::vector<ActivitySample> activity_in_slice(const ActivityReader& read, const Phase& phase, TimeSpan slice,
                                              Nanoseconds quiet, const CounterValues& at_rest);

/// Cuts a span into equal slices, each short enough for its samples to be held in memory.
std::vector<TimeSpan> activity_slices_of(TimeSpan span);

}  // namespace wattbench
