#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/results/results.hpp"

// A campaign's readings and phases over time, thinned for plotting. Times in seconds count from the start of
// the timeline.
namespace wattbench {

/// One reading, or a summary of several consecutive readings.
struct TracePoint {
  double time_s = 0;
  double low_w = 0;
  double mean_w = 0;
  double high_w = 0;
};

/// A gap lasts from the reading before it to the reading after it.
struct TraceGap {
  double start_s = 0;
  double end_s = 0;
  std::string reason;
};

/// One channel's readings, thinned so that no peak and no gap is lost.
struct ChannelTrace {
  ChannelChoice channel;
  std::size_t readings = 0;
  std::size_t readings_per_point = 1;
  bool simulated = false;
  /// Whether each value holds until the next one.
  bool on_change = false;
  std::vector<TracePoint> points;
  std::vector<TraceGap> gaps;
  double low_w = 0;
  double high_w = 0;
  /// The time from the first reading to the last, without the gaps.
  Seconds covered{};
  double joules = 0;

  [[nodiscard]] Provenance provenance() const { return {simulated, channel.info.is_estimated}; }
  /// The mean power over the covered time.
  [[nodiscard]] double mean_w() const {
    return covered > 0s ? joules / covered.count() : points.front().mean_w;
  }
};

struct TimelinePhase {
  /// The phase's watts come from the readings that are drawn between these times.
  struct Counted {
    double from_s = 0;
    double until_s = 0;
    double watts = 0;
  };

  double start_s = 0;
  double end_s = 0;
  std::string condition;
  std::optional<int> block;
  std::optional<Counted> counted;
  /// Why the phase has no result, if it has none.
  std::string left_out;
};

struct Timeline {
  /// Empty for an imported file whose times are not dates.
  std::optional<UtcTime> start;
  /// The campaign's own channel comes first.
  std::vector<ChannelTrace> traces;
  bool first_is_analysed = false;
  std::vector<TimelinePhase> phases;
  /// The power channels that have no trace, either because they read zero throughout or because there are too
  /// many to draw.
  std::vector<std::string> at_zero;
  std::vector<std::string> not_drawn;

  /// The name of a trace's channel, followed by its source if that differs from the first trace's.
  [[nodiscard]] std::string name_of(const ChannelTrace& trace) const {
    const ChannelChoice& channel = trace.channel;
    return channel.name() + (channel.source == traces.front().channel.source ? "" : " of " + channel.source) +
           Provenance{.estimated = channel.info.is_estimated}.tag();
  }
};

/// All that the HTML report shows of one campaign. A plain recording has a timeline and empty results.
struct ResultsWithTimeline {
  Results results;
  Timeline timeline;
};

}  // namespace wattbench
