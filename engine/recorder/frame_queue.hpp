#pragma once

#include <deque>

#include "engine/recorder/recorder.hpp"

namespace wattbench {

struct HeardFrame {
  std::string source;
  std::vector<ChannelTraits> channels;
  Frame frame;
  /// Frames dropped before this one, because the reader fell behind.
  std::size_t skipped = 0;
};

/// Live frames for a reader that may be slow. It never holds the recorder up.
class FrameQueue {
 public:
  explicit FrameQueue(Recorder& recorder);

  /// Returns no frame after the timeout, or once a stop is requested.
  std::optional<HeardFrame> next(Nanoseconds timeout, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<HeardFrame> frames_;
  std::size_t skipped_ = 0;
  Recorder::Subscription subscription_;
};

}  // namespace wattbench
