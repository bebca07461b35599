#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "firmware-bridge/decoders/frame_sink.hpp"
#include "firmware-bridge/decoders/mqtt/bridge_clock.hpp"
#include "firmware-bridge/decoders/mqtt/frame_topic.hpp"

namespace wattbench {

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
