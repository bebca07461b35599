#include "firmware-bridge/decoders/mqtt/mqtt_node.hpp"

#include <algorithm>

#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// The copies of one report come this close together.
constexpr Nanoseconds copy_interval = 1s;
/// The best mode has been switched off once a worse one has had this many reports alone, for this long.
constexpr int reports_to_fall_back = 3;
constexpr Nanoseconds time_to_fall_back = 5s;

}  // namespace

void MqttNode::add_key(std::string_view key, std::string_view payload, Instant arrived) {
  if (takes(MqttMode::keys, key, arrived)) {
    grouper_.add(key, payload, arrived);
  }
}

void MqttNode::add_frame(MqttMode mode, Frame frame) {
  if (takes(mode, "", frame.arrived)) {
    accept(std::move(frame));
  }
}

void MqttNode::add_plug_message(PlugMessage message, std::optional<bool> on_change, Instant arrived) {
  if (!plug_ || plug_->make() != message.make) {
    plug_.emplace(name_, message, on_change, sink_);
  }
  add_frame(MqttMode::plug, {.arrived = arrived, .samples = std::move(message.samples)});
}

void MqttNode::lose(const std::string& reason, Instant since) {
  grouper_.close();
  plug_ ? plug_->lose(reason, since) : sink_.lose_node(name_, reason, since);
}

void MqttNode::add_bridged(const BridgeFrame& message, Instant arrived) {
  if (takes(MqttMode::bridge, "", arrived)) {
    bridged_channels_ = message.channels;
    receiver_.add(message, arrived);
  }
}

std::optional<Instant> MqttNode::deadline() const {
  if (mode_ == MqttMode::plug) {
    return plug_->deadline();
  }
  return mode_ == MqttMode::bridge ? receiver_.deadline() : grouper_.deadline();
}

void MqttNode::expire(Instant now) {
  if (mode_ == MqttMode::plug) {
    plug_->expire(now);
  } else if (const auto due = deadline(); due && *due <= now) {
    mode_ == MqttMode::bridge ? receiver_.expire(now) : grouper_.close();
  }
}

void MqttNode::close_burst() {
  grouper_.close();
  if (plug_) {
    plug_->interrupt();
  }
}

void MqttNode::flush() {
  close_burst();
  receiver_.flush();
}

bool MqttNode::takes(MqttMode mode, std::string_view key, Instant arrived) {
  if (mode < mode_) {
    passed_key_ = passed_ == 0 ? key : passed_key_;
    passed_ += key == passed_key_ ? 1 : 0;
    // A plug's other topics go on while its power holds still.
    if (mode_ == MqttMode::plug || passed_ < reports_to_fall_back ||
        arrived - mode_heard_ < time_to_fall_back) {
      passed_ = std::min(passed_, reports_to_fall_back);
      return false;
    }
    receiver_.flush();
  } else if (mode > mode_) {
    grouper_.discard();
  }
  mode_ = mode;
  mode_heard_ = arrived;
  passed_ = 0;
  return true;
}

/// A report can come twice when the mode has just changed, or from a Shelly that publishes both status and
/// events.
bool MqttNode::repeats_last(const Frame& frame) const {
  if (!last_ || std::chrono::abs(frame.arrived - last_->arrived) > copy_interval) {
    return false;
  }
  const bool is_shelly_copy = mode_ == MqttMode::plug && frame.value("W") &&
                              frame.value("time").has_value() != last_->value("time").has_value();
  return (mode_ != last_mode_ || is_shelly_copy) &&
         std::ranges::any_of(frame.samples,
                             [this](const Sample& sample) { return last_->value(sample.key).has_value(); }) &&
         std::ranges::all_of(frame.samples, [this](const Sample& sample) {
           return last_->value(sample.key).value_or(sample.value) == sample.value;
         });
}

void MqttNode::accept(Frame frame) {
  if (number_) {
    set_node(frame, *number_);
  }
  frame.node = name_;
  const bool is_copy = repeats_last(frame);
  last_mode_ = mode_;
  if (is_copy) {
    return;
  }
  last_ = frame;
  if (mode_ == MqttMode::plug) {
    plug_->add(std::move(frame));
    return;
  }
  if (frame.counter == 1) {
    leave_out_first_report(frame, board_of(frame));
  }
  sink_.accept(std::move(frame));
}

}  // namespace wattbench
