#include "firmware-bridge/decoders/plugs/plug_filter.hpp"

#include <algorithm>
#include <utility>

namespace wattbench {
namespace {

/// The value before a false zero holds through it, unless the zero lasts longer than this.
constexpr Nanoseconds longest_false_zero = 10s;
/// A period is stated again when its estimate has moved by more than this share of it.
constexpr int period_change_divisor = 50;

void leave_out_all(Frame& frame, const char* reason) {
  for (Sample& sample : frame.samples) {
    sample.left_out = sample.left_out.empty() ? reason : sample.left_out;
  }
}

}  // namespace

PlugFilter::PlugFilter(std::string node, const PlugMessage& first, std::optional<bool> on_change,
                       FrameSink& sink)
    : node_(std::move(node)), device_(first.device), make_(first.make), on_change_(on_change), sink_(sink) {
  if ((make_ == PlugMake::zigbee || make_ == PlugMake::esphome) && !on_change.value_or(false)) {
    cadence_.emplace(make_ == PlugMake::zigbee);
  }
}

void PlugFilter::add(Frame frame) {
  if (frame.arrived <= distrusted_until_) {
    leave_out_all(frame, "the message was held up for an unknown time");
    sink_.accept(std::move(frame));
    return;
  }
  watch_false_zeros(frame);
  if (cadence_ && make_ == PlugMake::zigbee) {
    add_zigbee_state(std::move(frame));
    return;
  }
  if (cadence_ && sets_the_pace(frame)) {
    cadence_->add(frame.arrived, true);
  }
  state_cadence();
  sink_.accept(std::move(frame));
}

void PlugFilter::lose(const std::string& reason, Instant since) {
  interrupt();
  sink_.lose_node(node_, reason, since);
}

void PlugFilter::interrupt() {
  flush();
  if (cadence_) {
    cadence_->forget();
  }
  // The next power counts as new, even if it is the same.
  if (!expects_cache_) {
    cache_.erase("W");
  }
}

std::optional<Instant> PlugFilter::deadline() const {
  const Instant first = std::min({held_ ? held_until_ : Instant::max(),
                                  zero_since_ ? *zero_since_ + longest_false_zero : Instant::max(),
                                  cadence_ ? cadence_->deadline().value_or(Instant::max()) : Instant::max()});
  return first == Instant::max() ? std::nullopt : std::optional(first);
}

void PlugFilter::expire(Instant now) {
  if (held_until_ <= now) {
    flush();
  }
  if (zero_since_ && *zero_since_ + longest_false_zero <= now) {
    sink_.lose_node(node_, zero_reason_, *std::exchange(zero_since_, std::nullopt));
  }
  if (cadence_) {
    cadence_->expire(now);
    state_cadence();
  }
}

void PlugFilter::flush() {
  if (held_) {
    last_measured_ = held_->arrived;
    sink_.accept(*std::exchange(held_, std::nullopt));
  }
}

/// Each of ESPHome's sensors has a clock of its own. The first one in watts is followed.
bool PlugFilter::sets_the_pace(const Frame& frame) {
  const Sample& sample = frame.samples.front();
  if (pace_key_.empty() || (is_power(sample) && unit_of(pace_key_) != "W")) {
    pace_key_ = sample.key;
    cadence_.emplace(false);
  }
  return sample.key == pace_key_;
}

/// Zigbee2MQTT sends all that it has cached whenever any one attribute comes in.
void PlugFilter::add_zigbee_state(Frame frame) {
  if (held_until_ < frame.arrived) {
    flush();
  }
  bool has_changed = false;
  bool has_new_power = false;
  for (const Sample& sample : frame.samples) {
    const auto value = sample.left_out.empty() ? std::optional(sample.value) : std::nullopt;
    const auto [cached, is_first] = cache_.try_emplace(sample.key, value);
    const bool differs = std::exchange(cached->second, value) != value;
    // Even a polled plug may report its energy by itself.
    has_changed |= differs && sample.key != "Wh";
    has_new_power |= is_power(sample) && (differs || is_first);
  }
  if (std::exchange(expects_cache_, false) && !has_changed) {
    hand_on_as_copy(std::move(frame));
    cache_.erase("W");
    return;
  }
  cadence_->add(frame.arrived, has_changed);
  state_cadence();
  const Cadence cadence = cadence_->cadence();
  if (has_new_power || cadence.kind == Cadence::Kind::on_change) {
    if (held_) {
      hand_on_as_copy(*std::exchange(held_, std::nullopt));
    }
    last_measured_ = frame.arrived;
    sink_.accept(std::move(frame));
    return;
  }
  const auto poll =
      cadence.kind == Cadence::Kind::periodic ? cadence_->poll_around(frame.arrived) : std::nullopt;
  if (poll && !held_ && last_measured_ < poll->start) {
    held_ = std::move(frame);
    held_until_ = poll->end;
  } else {
    hand_on_as_copy(std::move(frame));
  }
}

void PlugFilter::watch_false_zeros(const Frame& frame) {
  for (const Sample& sample : frame.samples) {
    if (is_power(sample) && !sample.left_out.empty()) {
      zero_since_ = zero_since_.value_or(frame.arrived);
      zero_reason_ = sample.left_out;
      return;
    }
  }
  if (std::ranges::any_of(frame.samples, [this](const Sample& sample) { return is_power(sample); })) {
    zero_since_.reset();
  }
}

void PlugFilter::state_cadence() {
  if (!cadence_) {
    return;
  }
  Cadence cadence = cadence_->cadence();
  // The user has said that the plug is periodic, and its messages show no grid.
  if (cadence.kind == Cadence::Kind::on_change && on_change_.has_value()) {
    if (stated_ && stated_->kind == Cadence::Kind::periodic) {
      return;
    }
    cadence = {
        .kind = Cadence::Kind::periodic, .period = cadence_->typical_spacing(), .since = cadence.since};
  }
  // A poll fetches the value that a Zigbee plug has worked out in its own time.
  if (cadence.kind == Cadence::Kind::periodic && make_ == PlugMake::zigbee) {
    cadence.slack = plug_window;
  }
  if (!stated_ || stated_->kind != cadence.kind ||
      std::chrono::abs(stated_->period - cadence.period) > cadence.period / period_change_divisor) {
    stated_ = cadence;
    sink_.state_cadence(node_, cadence);
  }
}

void PlugFilter::hand_on_as_copy(Frame frame) {
  leave_out_all(frame, "the message repeats the plug's cached state");
  sink_.accept(std::move(frame));
}

}  // namespace wattbench
