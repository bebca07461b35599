#include "firmware-bridge/decoders/mqtt/bridge_receiver.hpp"

#include <algorithm>
#include <utility>

#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds resend_timeout = 2s;
constexpr int most_requests = 3;
/// The receiver holds as many frames as a bridge keeps.
constexpr std::size_t most_waiting = 100'000;

}  // namespace

void BridgeReceiver::add(const BridgeFrame& message, Instant arrived) {
  if (message.boot_id == previous_boot_id_) {
    sink_.reject("a frame from a second bridge on the same topic");
    return;
  }
  if (message.boot_id != boot_id_) {
    flush();
    // What a bridge heard before we first listened is not ours, but all that a restarted one heard is.
    next_ = boot_id_.empty() ? message.sequence : 1;
    previous_boot_id_ = std::exchange(boot_id_, message.boot_id);
    clock_ = {};
    follows_on_ = false;
  }
  clock_.add(message.sent, arrived);
  if (message.sequence < next_) {
    return;
  }
  waiting_.try_emplace(message.sequence, message.frame);
  if (waiting_.size() > most_waiting) {
    skip_missing();
  }
  const bool is_progress = message.sequence == next_;
  release_ready();
  if (is_progress && deadline_ && !waiting_.empty()) {
    deadline_ = arrived + resend_timeout;
    requests_ = 0;
  } else if (!deadline_ || waiting_.empty()) {
    await_missing(arrived);
  }
}

void BridgeReceiver::expire(Instant now) {
  if (requests_ >= most_requests) {
    skip_missing();
  }
  await_missing(now);
}

void BridgeReceiver::flush() {
  while (!waiting_.empty()) {
    skip_missing();
  }
  hand_on_dated();
  deadline_.reset();
}

void BridgeReceiver::release_ready() {
  for (; !waiting_.empty() && waiting_.begin()->first == next_; ++next_) {
    undated_.push_back(std::move(waiting_.extract(waiting_.begin()).mapped()));
    undated_.back().follows_on = std::exchange(follows_on_, true);
  }
  if (!clock_.is_in_doubt() || undated_.size() > most_waiting) {
    hand_on_dated();
  }
}

void BridgeReceiver::hand_on_dated() {
  for (Frame& frame : std::exchange(undated_, {})) {
    if (clock_.is_in_doubt() || !clock_.can_date(frame.arrived)) {
      leave_out_means(frame, "the bridge's clock may have paused, so the time of the report is unknown");
    }
    frame.arrived = clock_.to_ours(frame.arrived);
    last_time_ = frame.arrived = last_time_ ? std::max(frame.arrived, *last_time_ + 1us) : frame.arrived;
    sink_.accept(std::move(frame));
  }
}

void BridgeReceiver::skip_missing() {
  next_ = waiting_.begin()->first;
  follows_on_ = false;
  requests_ = 0;
  release_ready();
}

void BridgeReceiver::await_missing(Instant now) {
  if (waiting_.empty()) {
    deadline_.reset();
    requests_ = 0;
    return;
  }
  ++requests_;
  deadline_ = now + resend_timeout;
  ask_({boot_id_, next_, waiting_.begin()->first});
}

}  // namespace wattbench
