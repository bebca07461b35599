#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "domain/meter/reading.hpp"
#include "firmware-bridge/mqtt/broker.hpp"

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
    /// A polled meter's repeated value is known only a while after it was measured.
    Instant queued = BootClock::now();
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

struct BridgeSettings {
  /// mqtt://HOST/emon/NODE
  std::string to;
  QualityOfService quality = QualityOfService::at_least_once;
  /// Whether to publish emonHub's topics, one for each key, beside the frame topic.
  bool has_key_topics = true;
};

/// Publishes frames on a thread of its own, and holds on to them while the broker is away.
class Republisher {
 public:
  /// Throws InputError for a fault in the settings. The broker need not be there yet.
  Republisher(const BridgeSettings& settings, Notice notice);

  /// Queues a frame without waiting for the broker. A radio node's frames go to the topic with _NODE added.
  void add(const Frame& frame);
  /// Has each frame describe its channels from now on.
  void describe(const std::vector<ChannelTraits>& channels);
  /// Sends the remaining frames, with a short timeout. Returns how many frames the broker never confirmed.
  std::int64_t finish();

 private:
  /// emonHub's count of the reports that went missing since the board last restarted.
  struct MissedCount {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t missed = 0;
  };

  struct InFlight {
    std::int64_t position = 0;
    /// The number of messages published up to and including it.
    std::size_t messages = 0;
  };

  void run(const std::stop_token& stop);
  void publish_while_connected(const std::stop_token& stop);
  void publish(const FrameBuffer::Entry& entry, const std::stop_token& stop);
  void publish_keys(const FrameBuffer::Entry& entry, const std::stop_token& stop);
  void forget_confirmed();
  void on_request(std::string_view topic, std::string_view payload);

  BridgeSettings settings_;
  Notice notice_;
  std::string boot_id_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  FrameBuffer buffer_;
  std::vector<ChannelTraits> channels_;
  bool is_lost_ = false;
  bool is_finishing_ = false;
  bool is_drained_ = false;
  bool has_overflowed_ = false;

  std::map<std::string, MissedCount> missed_;
  std::deque<InFlight> in_flight_;
  std::size_t messages_ = 0;
  Broker broker_;
  std::jthread thread_;
};

}  // namespace wattbench
