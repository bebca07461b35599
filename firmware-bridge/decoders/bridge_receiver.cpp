#include "firmware-bridge/decoders/bridge_receiver.hpp"

#include <algorithm>
#include <utility>

namespace wattbench {
namespace {

constexpr Nanoseconds resend_patience = 2s;
constexpr int most_requests = 3;
/// As many as a bridge keeps.
constexpr std::size_t most_waiting = 100'000;
/// Two crystals drift apart by less than one part in this many.
constexpr int least_clock_agreement = 10'000;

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
    offset_.reset();
    follows_on_ = false;
  }
  follow_clock(message.sent, arrived);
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
    deadline_ = arrived + resend_patience;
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
  deadline_.reset();
}

/// The message that spent least time on its way says most about the two clocks. An old one is slowly
/// forgotten.
void BridgeReceiver::follow_clock(Instant sent, Instant arrived) {
  const Nanoseconds drift = (arrived - std::exchange(offset_found_, arrived)) / least_clock_agreement;
  offset_ = offset_ ? std::min(arrived - sent, *offset_ + drift) : arrived - sent;
}

void BridgeReceiver::release_ready() {
  for (; !waiting_.empty() && waiting_.begin()->first == next_; ++next_) {
    Frame frame = std::move(waiting_.extract(waiting_.begin()).mapped());
    frame.arrived += *offset_;
    last_time_ = frame.arrived = last_time_ ? std::max(frame.arrived, *last_time_ + 1us) : frame.arrived;
    frame.follows_on = std::exchange(follows_on_, true);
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
  deadline_ = now + resend_patience;
  ask_({boot_id_, next_, waiting_.begin()->first});
}

}  // namespace wattbench
