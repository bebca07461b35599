#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/meter/channel_choice.hpp"
#include "store/readings/timeline.hpp"

// Times in seconds count from the start of the timeline.
namespace wattbench::report {

/// One reading, or several in a row.
struct TracePoint {
  double time_s = 0;
  double low_w = 0;
  double mean_w = 0;
  double high_w = 0;
};

/// From the reading before it to the reading after.
struct TraceGap {
  double start_s = 0;
  double end_s = 0;
  std::string reason;
};

/// One channel's readings, thinned so that no peak and no gap is lost.
struct Trace {
  ChannelChoice channel;
  std::size_t readings = 0;
  std::size_t readings_per_point = 1;
  bool simulated = false;
  /// Each value holds until the next.
  bool on_change = false;
  std::vector<TracePoint> points;
  std::vector<TraceGap> gaps;
  double low_w = 0;
  double high_w = 0;
  /// Between readings, and outside gaps.
  Seconds covered{};
  double joules = 0;

  /// Over time.
  [[nodiscard]] double mean_w() const {
    return covered > 0s ? joules / covered.count() : points.front().mean_w;
  }
};

/// A stretch of recording, and the instant on its clock at which the timeline starts.
struct PlacedStretch {
  Stretch stretch;
  Instant zero;
};

/// How long before it is reported a reading is drawn: at the middle of its window, or where a held value
/// begins.
Nanoseconds drawn_before(const MeterTiming& timing);

/// One for each channel, of about `most_points` or fewer. A gap always ends a point.
std::vector<Trace> read_traces(Database& database, const std::vector<PlacedStretch>& stretches,
                               const std::vector<ChannelChoice>& channels, std::size_t most_points);

}  // namespace wattbench::report
