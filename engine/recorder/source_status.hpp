#pragma once

#include <optional>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/frame_sink.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench {

/// The current state of one meter. Its values have their gain applied.
struct SourceStatus {
  std::string url;
  /// The URL that the user gave. Unlike `url`, it does not name the node of a source with several meters.
  std::string given_url;
  std::string recording_uuid;
  GivenTiming given;
  std::vector<ChannelTraits> channels;
  /// The latest frame, without the values that were left out.
  std::optional<Frame> latest;
  /// The values that were left out of `latest`, as printed.
  std::vector<Sample> latest_left_out;
  /// A plug's latest frame with watts. A message may hold only some of the plug's channels, so the others
  /// keep their earlier values here. A gap clears the frame.
  std::optional<Frame> latest_change;
  std::optional<Nanoseconds> period;
  /// The number of intervals from which the period was estimated.
  std::size_t intervals = 0;
  /// How a plug reports, where that has to be found from its messages. Its period is then not tracked.
  std::optional<Cadence> cadence;
  /// How often a polled meter measures. Its period is then not tracked either.
  std::optional<Refresh> refresh;
  /// Whether the source will never give another reading, as at the end of standard input.
  bool has_ended = false;
  std::size_t frames = 0;
  std::size_t rejected = 0;
  std::string last_rejection;
  std::size_t missed = 0;
  std::size_t restarts = 0;
  std::size_t gaps = 0;
  /// The latest gap, which is open while it has no end.
  std::optional<Gap> last_gap;
  /// The latest gap with a known cause. A mere silence does not count, because late frames may still fill it.
  std::optional<Gap> last_outage;
  /// The last error that the driver threw.
  std::optional<Diagnosis> last_error;

  [[nodiscard]] bool in_gap() const { return last_gap && !last_gap->end; }
  [[nodiscard]] bool awaits_cadence() const { return cadence && cadence->kind == Cadence::Kind::unknown; }
  /// A value from before a gap is not a current one.
  [[nodiscard]] bool is_live() const { return latest && !in_gap(); }
};

}  // namespace wattbench
