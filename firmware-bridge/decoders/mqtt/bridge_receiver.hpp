#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/text/time.hpp"
#include "firmware-bridge/decoders/frame_sink.hpp"
#include "firmware-bridge/decoders/mqtt/frame_topic.hpp"

namespace wattbench {

/// Follows the offset from a bridge's clock to ours.
///
/// The message that spent the least time on its way says the most about the offset. Messages that all come
/// late by the same amount show that the bridge's clock has paused, as when its virtual machine was
/// suspended.
class BridgeClock {
 public:
  void add(Instant sent, Instant arrived);

  /// True while messages come so late that either the link or the clock must have stalled.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  /// Converts a time on the bridge's clock to ours.
  [[nodiscard]] Instant to_ours(Instant stamp) const { return stamp + offset_.value_or(0s); }
  /// False for a time that may lie before a pause of the clock.
  [[nodiscard]] bool can_date(Instant stamp) const { return stamp >= valid_from_; }

 private:
  struct Late {
    Instant sent;
    Instant arrived;
  };

  /// If the late messages are steady enough to show a pause, takes the offset from them.
  bool finds_pause();

  std::optional<Nanoseconds> offset_;
  Instant last_arrival_;
  Instant valid_from_ = Instant::min();
  /// The first of the current run of late messages, and its latest few.
  Late first_late_;
  std::deque<Late> late_;
  bool is_in_doubt_ = false;
};

/// Hands on one node's frames from a bridge: each once, in order, and at the time when the bridge heard it.
///
/// A bridge may get back to a restarted broker before we do, so frames that are missing are asked for again.
class BridgeReceiver {
 public:
  using Ask = std::function<void(const ResendRequest&)>;

  BridgeReceiver(FrameSink& sink, Ask ask) : sink_(sink), ask_(std::move(ask)) {}

  void add(const BridgeFrame& message, Instant arrived);

  /// The time at which to call `expire`, if a frame is missing.
  [[nodiscard]] std::optional<Instant> deadline() const { return deadline_; }
  /// Asks once more, or else goes on without the missing frames.
  void expire(Instant now);
  /// Hands on everything that is waiting.
  void flush();

 private:
  void release_ready();
  void hand_on_dated();
  void skip_missing();
  void await_missing(Instant now);

  FrameSink& sink_;
  Ask ask_;
  std::string boot_id_;
  std::string previous_boot_id_;
  BridgeClock clock_;
  std::int64_t next_ = 0;
  bool follows_on_ = false;
  std::optional<Instant> last_time_;
  std::map<std::int64_t, Frame> waiting_;
  /// Frames that are in order, and wait only for the offset of the bridge's clock to be certain.
  std::vector<Frame> undated_;
  std::optional<Instant> deadline_;
  int requests_ = 0;
};

}  // namespace wattbench
