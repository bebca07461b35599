#include "engine/recorder/backlog.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace wattbench {
namespace {

/// A busy machine can make one frame of a burst seem to be on time.
constexpr std::size_t timely_frames_needed = 2;
/// A burst is delivered in less time than this.
constexpr Nanoseconds longest_burst = 1s;
/// The count and the clock must agree on the period to within this share of it.
constexpr int period_agreement_divisor = 10;

}  // namespace

Nanoseconds Backlog::least_silence(Nanoseconds period) {
  return std::max<Nanoseconds>(2 * period - period / period_agreement_divisor, 1s);
}

bool Backlog::add(Frame frame) {
  const bool is_in_burst = !frames_.empty() && frame.arrived - frames_.back().arrived < period_ / 2;
  frames_.push_back(std::move(frame));
  piled_ = is_in_burst ? frames_.size() : piled_;
  return frames_.size() >= piled_ + (piled_ > 1 ? timely_frames_needed : 1) ||
         frames_.back().arrived > deadline();
}

Instant Backlog::deadline() const {
  // A burst would have shown itself by now, so a slow meter's lone frame need not wait for the next.
  return frames_.front().arrived + longest_burst + (piled_ > 1 ? silence_limit(period_) : 0s);
}

Backlog::Outcome Backlog::settle() {
  const bool is_undated = piled_ > 1 && !date_by_count();
  for (Frame& frame : std::span(frames_).first(is_undated ? piled_ : 0)) {
    for (Sample& sample : frame.samples) {
      sample.left_out = undated_reason;
    }
  }
  return {std::move(frames_), is_undated};
}

/// Spaces the frames between the last one before the silence and one that came on time after it. The count
/// keeps that right even if a full buffer has dropped some.
bool Backlog::date_by_count() {
  std::optional<std::int64_t> counter = counter_before_;
  for (const Frame& frame : frames_) {
    if (!counter || frame.counter <= counter) {
      return false;
    }
    counter = frame.counter;
  }
  const Nanoseconds period = (frames_.back().arrived - before_) / (*counter - *counter_before_);
  if (frames_.size() == piled_ || std::chrono::abs(period - period_) > period_ / period_agreement_divisor) {
    return false;
  }
  for (Frame& frame : frames_) {
    frame.arrived = std::min(frame.arrived, before_ + (*frame.counter - *counter_before_) * period);
  }
  frames_.front().follows_on = frames_.front().counter == *counter_before_ + 1;
  return true;
}

}  // namespace wattbench
