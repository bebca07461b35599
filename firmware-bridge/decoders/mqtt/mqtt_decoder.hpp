#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/mqtt/mqtt_node.hpp"
#include "firmware-bridge/decoders/mqtt/node_tables.hpp"

namespace wattbench {

/// What the user says about the messages under a topic.
struct MqttFormat {
  std::string topic;
  /// If there are any, only these fields of JSON payloads are read, as watts.
  std::vector<std::string> pointers;
  /// Whether the meter reports on change. By default that is found from its kind and the times of its
  /// messages.
  std::optional<bool> on_change;
  NodeTables tables;

  /// Takes the node tables out of a source's options, and returns the readers of `pointer` and `reports`.
  SettingReaders readers(Setting& options);
};

/// Turns the messages under one topic into frames, telling the meters there apart.
class MqttDecoder {
 public:
  using Publish = std::function<void(const std::string& topic, const std::string& payload)>;

  MqttDecoder(FrameSink& sink, MqttFormat format, Publish publish)
      : sink_(sink), format_(std::move(format)), publish_(std::move(publish)) {}

  void add(std::string_view topic, std::string_view payload, Instant arrived);

  /// When to call `expire`, if nothing more comes.
  [[nodiscard]] std::optional<Instant> deadline() const;
  void expire(Instant now);
  [[nodiscard]] bool has_plugs() const;
  /// This process did not run between these times. Plugs' messages have no count by which to date them.
  void note_stall(TimeSpan stall);
  /// Ends the open frames when the connection is lost. A bridge can still fill in what is missing afterwards.
  void close_bursts();
  /// Hands on whatever is waiting for more.
  void flush();

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const;

 private:
  /// The decoding methods throw Failure with the reason to reject the message.
  void decode(std::string_view topic, std::string_view payload, Instant arrived);
  void decode_bridged(std::string_view topic, std::string_view payload, Instant arrived);
  void decode_values(const std::vector<std::string>& levels, std::string_view payload, Instant arrived);
  void lose(const OfflineNotice& notice, Instant arrived);
  [[nodiscard]] std::string_view name_in(std::string_view topic) const;
  MqttNode& node_at(std::string_view topic);

  FrameSink& sink_;
  MqttFormat format_;
  Publish publish_;
  /// The key is the part of a node's topic that follows the source's topic.
  std::map<std::string, MqttNode, std::less<>> nodes_;
};

}  // namespace wattbench
