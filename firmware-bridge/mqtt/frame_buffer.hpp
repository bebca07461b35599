#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// A bridge's frames: those that the broker has yet to get, and recent ones that a receiver may ask for
/// again.
class FrameBuffer {
 public:
  /// This holds fourteen hours of frames at a period of half a second.
  static constexpr std::size_t most_frames = 100'000;
  /// How long a frame is kept after it was sent.
  static constexpr Nanoseconds memory = 30min;

  struct Entry {
    /// Counts all the nodes' frames, where `sequence` counts one node's.
    std::int64_t position = 0;
    std::int64_t sequence = 0;
    std::string topic;
    Frame frame;
    /// When the frame was last taken for sending, if it has been.
    std::optional<Instant> sent;
  };

  /// Returns false if the oldest unsent frame had to be dropped to make room.
  bool add(const std::string& topic, Frame frame);
  void resend(const std::string& topic, std::int64_t from, std::int64_t until);

  [[nodiscard]] bool has_next() const { return !requested_.empty() || next_ < end(); }
  [[nodiscard]] std::int64_t unsent() const { return end() - next_; }
  /// Takes the next frame to send. Frames that a receiver asked for again come first.
  std::optional<Entry> take_next(Instant now);
  /// The frames from this position on are to be sent again.
  void rewind(std::int64_t position) { next_ = std::max(first_, std::min(next_, position)); }

 private:
  [[nodiscard]] std::int64_t end() const { return first_ + std::ssize(entries_); }

  std::deque<Entry> entries_;
  std::int64_t first_ = 0;
  std::int64_t next_ = 0;
  std::set<std::int64_t> requested_;
  std::map<std::string, std::int64_t> sequences_;
};

}  // namespace wattbench
