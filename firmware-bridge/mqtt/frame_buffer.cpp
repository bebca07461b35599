#include "firmware-bridge/mqtt/frame_buffer.hpp"

#include <utility>

namespace wattbench {

bool FrameBuffer::add(const std::string& topic, Frame frame) {
  const Instant too_old = frame.arrived - memory;
  entries_.push_back({end(), ++sequences_[topic], topic, std::move(frame)});
  const bool loses_one = entries_.size() > most_frames && next_ == first_;
  while (entries_.size() > most_frames || (first_ < next_ && entries_.front().sent < too_old)) {
    entries_.pop_front();
    requested_.erase(first_);
    ++first_;
  }
  next_ = std::max(next_, first_);
  return !loses_one;
}

void FrameBuffer::resend(const std::string& topic, std::int64_t from, std::int64_t until) {
  for (const Entry& entry : entries_) {
    if (entry.position < next_ && entry.sequence >= from && entry.sequence < until && entry.topic == topic) {
      requested_.insert(entry.position);
    }
  }
}

std::optional<FrameBuffer::Entry> FrameBuffer::take_next(Instant now) {
  if (!has_next()) {
    return std::nullopt;
  }
  const std::int64_t position =
      requested_.empty() ? std::exchange(next_, next_ + 1) : requested_.extract(requested_.begin()).value();
  Entry& kept = entries_.at(static_cast<std::size_t>(position - first_));
  Entry entry = kept;
  kept.sent = now;
  return entry;
}

}  // namespace wattbench
