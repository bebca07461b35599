#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "firmware-bridge/mqtt/broker.hpp"
#include "firmware-bridge/mqtt/frame_buffer.hpp"

namespace wattbench {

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
