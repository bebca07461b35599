#include "firmware-bridge/decoders/mqtt/bridge_receiver.hpp"

#include <algorithm>
#include <utility>

#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// Two crystals drift apart by less than one part in this many.
constexpr int least_clock_agreement = 10'000;
constexpr Nanoseconds usual_transit = 50ms;
/// A congested link can hold a steady queue shorter than this for the length of a phase, but no longer one.
constexpr Nanoseconds longest_steady_queue = 1s;
constexpr Nanoseconds longest_congestion = 60s;
constexpr std::size_t least_late_messages = 3;
/// Bounds memory where a bridge sends a backlog.
constexpr Nanoseconds least_late_spacing = 100ms;

constexpr Nanoseconds resend_timeout = 2s;
constexpr int most_requests = 3;
/// The receiver holds as many frames as a bridge keeps.
constexpr std::size_t most_waiting = 100'000;

}  // namespace

void BridgeClock::add(Instant sent, Instant arrived) {
  // An old offset is slowly forgotten.
  const Nanoseconds drift = (arrived - std::exchange(last_arrival_, arrived)) / least_clock_agreement;
  offset_ = offset_ ? std::min(arrived - sent, *offset_ + drift) : arrived - sent;
  const Nanoseconds lateness = arrived - to_ours(sent);
  if (lateness > usual_transit && (late_.empty() || arrived - late_.back().arrived >= least_late_spacing)) {
    first_late_ = late_.empty() ? Late{sent, arrived} : first_late_;
    late_.push_back({sent, arrived});
  }
  if (lateness <= usual_transit || finds_pause()) {
    late_.clear();
  }
  is_in_doubt_ =
      !late_.empty() && lateness > longest_steady_queue && arrived - first_late_.arrived < longest_congestion;
}

bool BridgeClock::finds_pause() {
  const auto offset_of = [](const Late& message) { return message.arrived - message.sent; };
  const Nanoseconds pause = offset_of(late_.back()) - *offset_;
  const Nanoseconds least_span = pause > longest_steady_queue ? longest_steady_queue : longest_congestion;
  while (late_.size() > least_late_messages && late_.back().arrived - late_[1].arrived >= least_span) {
    late_.pop_front();
  }
  const Nanoseconds span = late_.back().arrived - late_.front().arrived;
  const auto [least, most] = std::ranges::minmax(late_, {}, offset_of);
  // A queue that drains, or fills, makes the lateness vary.
  if (late_.size() < least_late_messages || span < least_span ||
      offset_of(most) - offset_of(least) > std::min(pause / 4, span / 10)) {
    return false;
  }
  offset_ = offset_of(least);
  valid_from_ = first_late_.sent - longest_steady_queue;
  return true;
}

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
