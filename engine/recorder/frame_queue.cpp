#include "engine/recorder/frame_queue.hpp"

#include <utility>

namespace wattbench {

FrameQueue::FrameQueue(Recorder& recorder)
    : subscription_(recorder.subscribe([this](const SourceStatus& source) {
        constexpr std::size_t most_frames = 256;
        const std::lock_guard lock(mutex_);
        if (frames_.size() == most_frames) {
          ++skipped_;
          return;
        }
        frames_.push_back({source.url, source.channels, *source.latest, std::exchange(skipped_, 0)});
        arrived_.notify_one();
      })) {}

std::optional<HeardFrame> FrameQueue::next(Nanoseconds timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!arrived_.wait_for(lock, stop, timeout, [this] { return !frames_.empty(); }) || stop.stop_requested()) {
    return std::nullopt;
  }
  HeardFrame heard = std::move(frames_.front());
  frames_.pop_front();
  return heard;
}

}  // namespace wattbench
