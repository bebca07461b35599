#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "firmware-bridge/mqtt/broker.hpp"
#include "tests/support/meters/mosquitto.hpp"

namespace wattbench::test {

struct Message {
  std::string topic;
  std::string payload;
  Instant arrived;
};

/// A client that stays connected, so that it can publish a burst as a hub does. It keeps the messages that
/// match its filter.
class MqttClient {
 public:
  explicit MqttClient(const Mosquitto& broker, const std::string& filter = "")
      : broker_(parse_source_url(broker.url()),
                {[this](std::string_view topic, std::string_view payload, bool /*retained*/) {
                   const std::lock_guard lock(mutex_);
                   messages_.push_back({std::string(topic), std::string(payload), BootClock::now()});
                 },
                 [] {}}) {
    broker_.connect({});
    if (!filter.empty()) {
      broker_.subscribe(filter, {}, QualityOfService::at_least_once);
    }
  }

  void publish(const std::vector<std::pair<std::string, std::string>>& messages,
               QualityOfService quality = QualityOfService::at_most_once) {
    for (const auto& [topic, payload] : messages) {
      broker_.publish(topic, payload, quality, {});
    }
    broker_.await_confirmation(0, {});
  }

  /// Returns the messages that have arrived since the last call.
  std::vector<Message> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(messages_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Message> messages_;
  Broker broker_;
};

}  // namespace wattbench::test
