#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

/// Finds from the times of a plug's messages whether it is read by a clock, or reports when its power
/// changes.
///
/// A plug is read by a clock if there is a grid of evenly spaced times such that nearly every point has a
/// message, and nearly every change of value lies on a point. Messages between the points repeat a cache.
class PlugCadence {
 public:
  /// `repeats_cache` is whether a message may be a copy of an earlier measurement.
  explicit PlugCadence(bool repeats_cache) : repeats_cache_(repeats_cache) {}

  void add(Instant arrived, bool has_changed);
  /// Forgets the messages before an outage, after which the plug's clock may have started again.
  void forget() { messages_.clear(); }
  /// Concludes that the plug reports on change, once a clock would have shown itself.
  void expire(Instant now);
  /// When to call `expire`.
  [[nodiscard]] std::optional<Instant> deadline() const;

  [[nodiscard]] Cadence cadence() const { return cadence_; }
  /// The median interval between the messages, whether or not they keep to a grid.
  [[nodiscard]] Nanoseconds typical_spacing() const;
  /// For a periodic plug, the times at which a poll may come, if `time` is among them.
  [[nodiscard]] std::optional<TimeSpan> poll_around(Instant time) const;

 private:
  struct Message {
    Instant arrived;
    bool has_changed = false;
  };

  struct Grid {
    Instant first;
    Instant last;
    /// How many periods lie between `first` and `last`.
    int steps = 0;
    int points = 1;
    int messages = 1;
    int changes = 0;
  };

  [[nodiscard]] const Message& anchor() const;
  [[nodiscard]] std::vector<Nanoseconds> likely_periods(Instant anchor) const;
  void extend(Grid& grid, Instant& end, Nanoseconds step) const;

  bool repeats_cache_;
  std::deque<Message> messages_;
  Cadence cadence_;
  Instant last_poll_;
  bool has_proved_grid_ = false;
  /// How many messages in a row have fitted no grid.
  int misfits_ = 0;
};

}  // namespace wattbench
