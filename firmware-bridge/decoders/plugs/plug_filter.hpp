#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "firmware-bridge/decoders/frame_sink.hpp"
#include "firmware-bridge/decoders/plugs/plug_cadence.hpp"
#include "firmware-bridge/decoders/plugs/plugs.hpp"

namespace wattbench {

/// Hands on one plug's frames, and says how the plug reports, which of its values are new measurements, and
/// when its power is unknown.
class PlugFilter {
 public:
  /// `first` is the plug's first message, and `on_change` is what the user says about the plug.
  PlugFilter(std::string node, const PlugMessage& first, std::optional<bool> on_change, FrameSink& sink);

  void add(Frame frame);
  void lose(const std::string& reason, Instant since);
  /// Messages may be missed from now on, so those until now say nothing about the next.
  void interrupt();
  /// Zigbee2MQTT publishes its whole cache when it starts.
  void expect_cache() { expects_cache_ = true; }
  /// The messages that arrive until then were held up for an unknown time.
  void distrust_until(Instant time) { distrusted_until_ = time; }

  [[nodiscard]] PlugMake make() const { return make_; }
  [[nodiscard]] std::string_view unit_of(const std::string& key) const { return plug_unit(key, device_); }
  [[nodiscard]] std::optional<Instant> deadline() const;
  void expire(Instant now);
  void flush();

 private:
  [[nodiscard]] bool is_power(const Sample& sample) const { return unit_of(sample.key) == "W"; }
  /// Whether the frame holds the channel from whose messages the cadence is found.
  bool sets_the_pace(const Frame& frame);
  void add_zigbee_state(Frame frame);
  void watch_false_zeros(const Frame& frame);
  void state_cadence();
  void hand_on_as_copy(Frame frame);

  std::string node_;
  std::string device_;
  PlugMake make_;
  std::optional<bool> on_change_;
  FrameSink& sink_;
  /// The cadence is not tracked for a plug that is known to report on change.
  std::optional<PlugCadence> cadence_;
  std::optional<Cadence> stated_;
  std::string pace_key_;
  /// Zigbee2MQTT's cache, as far as its messages have shown it. A false zero has no value here.
  std::map<std::string, std::optional<double>> cache_;
  bool expects_cache_ = false;
  std::optional<Instant> last_measured_;
  /// An unchanged value that came when a poll was due. It is the poll's, unless a change comes before
  /// `held_until_`.
  std::optional<Frame> held_;
  Instant held_until_;
  std::optional<Instant> zero_since_;
  std::string zero_reason_;
  Instant distrusted_until_ = Instant::min();
};

}  // namespace wattbench
