#include "engine/import/whole_file.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// Adds the time before a channel's first reading and after its last, in which only other channels have any.
void add_edge_gaps(TimeSpan span, const StoredSeries& series, const MeterTiming& timing,
                   std::vector<TimeSpan>& gaps) {
  TimeSpan own{span.end, span.start};
  series(all_values, [&](const StoredValue& value) {
    own = {std::min(own.start, value.time), std::max(own.end, value.time)};
  });
  const Nanoseconds longest_lead = timing.on_change ? 0s : timing.longest_silence();
  if (timing.origin != TimingOrigin::counter && own.start - span.start > longest_lead) {
    gaps.insert(gaps.begin(), {span.start, own.start});
  }
  if (span.end - own.end > timing.longest_silence() && (gaps.empty() || gaps.back().end <= own.end)) {
    gaps.push_back({own.end, span.end});
  }
}

std::vector<TimeSpan> stretches_between_pauses(TimeSpan span, const std::vector<TimeSpan>& gaps,
                                               const MeterTiming& timing) {
  const Nanoseconds period = timing.on_change ? 0s : timing.period;
  Nanoseconds missing{};
  for (const TimeSpan& gap : gaps) {
    missing += std::max<Nanoseconds>(0s, std::min(gap.end, span.end) - gap.start - period);
  }
  if (missing <= span.length() / 10) {
    return {span};
  }
  std::vector<TimeSpan> stretches{span};
  for (const TimeSpan& gap : gaps) {
    const bool is_at_edge = gap.start <= span.start || gap.end >= span.end;
    if (is_at_edge || (gap.length() >= 10s && gap.length() / 20 >= period)) {
      stretches.back().end = gap.start;
      stretches.push_back({gap.end, span.end});
    }
  }
  std::erase_if(stretches, [](const TimeSpan& stretch) { return stretch.length() <= 0s; });
  return stretches.empty() ? std::vector{span} : stretches;
}

}  // namespace

std::vector<Phase> whole_file_phases(TimeSpan span, const StoredSeries& series, std::vector<TimeSpan> gaps,
                                     const MeterTiming& timing) {
  // An energy counter goes on counting through a pause, so nothing is missing there.
  if (timing.origin == TimingOrigin::counter) {
    gaps.clear();
  }
  add_edge_gaps(span, series, timing, gaps);
  const std::vector<TimeSpan> stretches = stretches_between_pauses(span, gaps, timing);
  if (stretches.size() > limits::phases_per_campaign) {
    throw InputError("the log pauses more often than the limit of 100,000 phases allows; give --phases");
  }
  std::vector<Phase> phases;
  for (const TimeSpan& stretch : stretches) {
    // A phase starts with its first reading's window. A counter's first row only starts the count.
    const Instant start = timing.origin == TimingOrigin::counter ? stretch.start - timing.lag
                                                                 : timing.window_of(stretch.start).start;
    const std::string name = stretches.size() == 1
                                 ? std::string(whole_file_condition)
                                 : fmt::format("{} (part {})", whole_file_condition, phases.size() + 1);
    phases.push_back({.condition = {name}, .span = {start, stretch.end}, .status = PhaseStatus::done});
  }
  return phases;
}

}  // namespace wattbench
