#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>

#include "base/os/file_descriptor.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench {

/// A queue of frames that wait for the database, in a file without a name in $TMPDIR or /var/tmp. It keeps
/// only what the database stores of a frame.
class FrameSpool {
 public:
  /// Returns false if there is no room.
  bool push(std::size_t recording, const Frame& frame);
  /// The oldest frame, if there is one.
  std::optional<RecordingEvent> pop();
  [[nodiscard]] bool is_empty() const { return start_ == end_; }

 private:
  FileDescriptor file_;
  off_t start_ = 0;
  off_t end_ = 0;
};

}  // namespace wattbench
