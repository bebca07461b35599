#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/mqtt/mqtt_decoder.hpp"
#include "tests/support/meters/collector.hpp"

namespace wattbench::test {

/// An MqttDecoder on a simulated clock.
struct MqttListener {
  explicit MqttListener(const std::string& topic, const std::string& options = "")
      : decoder(heard, with_topic(topic, options),
                [this](const std::string& /*topic*/, const std::string& payload) {
                  requests.push_back(*decode_resend_request(payload));
                }) {}

  static MqttFormat with_topic(const std::string& topic, const std::string& options) {
    auto format = format_from<MqttFormat>(options);
    format.topic = topic;
    return format;
  }

  void hear(const std::string& topic, const std::string& payload, Nanoseconds after = 1ms) {
    now += after;
    decoder.expire(now);
    decoder.add(topic, payload, now);
  }

  std::vector<double> values(const std::string& key) {
    decoder.flush();
    return heard.values(key);
  }

  /// Delivers a frame from a bridge whose clock is 1000 s ahead of ours, and whose meter reports each second.
  void hear_frame(int sequence, Nanoseconds transit, const std::string& boot_id = "first") {
    const Frame frame{.arrived = Instant(1000s + sequence * 1s),
                      .samples = {{"P1", static_cast<double>(sequence)}}};
    now = std::max(now, frame.arrived - 1000s);
    hear("wattbench/emon/rig/frame", encode({boot_id, sequence, now + 1000s, frame}), transit);
  }

  Collector heard;
  std::vector<ResendRequest> requests;
  MqttDecoder decoder;
  Instant now;
};

}  // namespace wattbench::test
