#include "firmware-bridge/decoders/mqtt/topic_grouper.hpp"

#include <algorithm>
#include <utility>

#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// A burst can stall for the 40 ms of a delayed acknowledgement.
constexpr Nanoseconds burst_quiet = 80ms;
/// A numbered frame that is plainly unfinished gets time for a retransmission.
constexpr Nanoseconds unfinished_quiet = 800ms;
/// More bursts than this without a counter mean that the node is now another board.
constexpr int most_fragments = 3;

}  // namespace

void TopicGrouper::add(std::string_view key, std::string_view payload, Instant arrived) {
  const auto value = to_number(payload);
  if (is_counter_key(key) || std::ranges::count(keys_, key) > 0 ||
      keys_.size() > limits::channels_per_source || arrived >= deadline()) {
    close();
  }
  if (keys_.empty()) {
    first_arrival_ = arrived;
  }
  last_arrival_ = arrived;
  keys_.emplace_back(key);
  if (value) {
    samples_.push_back({std::string(key), *value});
  }
}

std::optional<Instant> TopicGrouper::deadline() const {
  if (keys_.empty()) {
    return std::nullopt;
  }
  const bool is_unfinished =
      is_counter_key(keys_.front()) && std::ranges::count(keys_, previous_last_key_) == 0;
  return last_arrival_ + (is_unfinished ? unfinished_quiet : burst_quiet);
}

void TopicGrouper::close() {
  if (samples_.empty()) {
    keys_.clear();
    return;
  }
  // A hub publishes a banner's numbers and pieces of lines as if they were reports.
  const bool is_counted = is_counter_key(keys_.front());
  if (!is_counted && fragments_expected_ > 0) {
    --fragments_expected_;
    sink_.reject("a fragment of a report");
  } else {
    fragments_expected_ = is_counted ? most_fragments : 0;
    previous_last_key_ = keys_.back();
    sink_.accept(make_oem_frame(first_arrival_, std::exchange(samples_, {})));
  }
  discard();
}

void TopicGrouper::discard() {
  keys_.clear();
  samples_.clear();
}

}  // namespace wattbench
