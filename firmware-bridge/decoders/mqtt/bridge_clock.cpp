#include "firmware-bridge/decoders/mqtt/bridge_clock.hpp"

#include <algorithm>
#include <utility>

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

}  // namespace wattbench
