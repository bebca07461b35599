#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "firmware-bridge/decoders/mqtt/bridge_receiver.hpp"
#include "firmware-bridge/decoders/mqtt/topic_grouper.hpp"
#include "firmware-bridge/decoders/plugs/plug_filter.hpp"

namespace wattbench {

/// The ways in which a meter's readings come over MQTT, from the worst to the best.
enum class MqttMode : std::uint8_t { keys, values, json, plug, pointer, bridge };

/// One meter behind a broker. A report may be published in several modes at once; only the best is taken.
class MqttNode final : private FrameSink {
 public:
  MqttNode(std::string name, std::optional<int> number, FrameSink& sink, BridgeReceiver::Ask ask)
      : name_(std::move(name)), number_(number), sink_(sink), receiver_(*this, std::move(ask)) {}

  void add_key(std::string_view key, std::string_view payload, Instant arrived);
  void add_frame(MqttMode mode, Frame frame);
  /// `on_change` is what the user says about the plug.
  void add_plug_message(PlugMessage message, std::optional<bool> on_change, Instant arrived);
  void add_bridged(const BridgeFrame& message, Instant arrived);

  [[nodiscard]] MqttMode mode() const { return mode_; }
  /// The channels as the latest frame from a bridge described them, if it did.
  [[nodiscard]] const std::vector<ChannelTraits>& bridged_channels() const { return bridged_channels_; }
  /// The filter of this node's messages, which exists only if the meter is a plug.
  [[nodiscard]] std::optional<PlugFilter>& plug() { return plug_; }
  [[nodiscard]] const std::optional<PlugFilter>& plug() const { return plug_; }
  void lose(const std::string& reason, Instant since);
  [[nodiscard]] std::optional<Instant> deadline() const;
  void expire(Instant now);
  void close_burst();
  void flush();

 private:
  void accept(Frame frame) override;
  void reject(std::string_view reason) override { sink_.reject(reason); }
  void advise(const std::string& advice) override { sink_.advise(advice); }

  /// Whether a message in this mode is to be used.
  bool takes(MqttMode mode, std::string_view key, Instant arrived);
  [[nodiscard]] bool repeats_last(const Frame& frame) const;

  std::string name_;
  std::optional<int> number_;
  FrameSink& sink_;
  TopicGrouper grouper_{*this};
  BridgeReceiver receiver_;
  std::vector<ChannelTraits> bridged_channels_;
  std::optional<PlugFilter> plug_;
  MqttMode mode_ = MqttMode::keys;
  Instant mode_heard_;
  /// A key that has come in a worse mode since then, and how often.
  std::string passed_key_;
  int passed_ = 0;
  std::optional<Frame> last_;
  MqttMode last_mode_ = MqttMode::keys;
};

}  // namespace wattbench
