#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench {

/// A queue of frames and samples of activity that wait for the database, in a file without a name in $TMPDIR
/// or /var/tmp. It keeps only what the database stores of a frame.
class FrameSpool {
 public:
  /// These return false if there is no room.
  bool push(std::size_t recording, const Frame& frame);
  bool push(const ActivitySampled& activity);
  /// The oldest event, if there is one.
  std::optional<RecordingEvent> pop();
  [[nodiscard]] bool is_empty() const { return start_ == end_; }

 private:
  bool append(const std::vector<std::uint8_t>& bytes);

  FileDescriptor file_;
  off_t start_ = 0;
  off_t end_ = 0;
};

/// Gets a recorder's events into the database, holding on to them while it is locked or its disk is full.
class StoreWriter {
 public:
  /// While writes fail, frames past this many samples (some 10 MB) wait in a temporary file. If there is no
  /// room for that, they are dropped, leaving a gap.
  static constexpr std::size_t most_samples_held = 200'000;

  StoreWriter(const std::filesystem::path& file, Notice notice);

  /// Takes the events. A checkpoint waits for the drive, so it is not made inside a measured window.
  void write(std::vector<RecordingEvent>& events, bool may_checkpoint);

  /// Waits until the events that it holds can be written. After `timeout` it saves the recordings to a new
  /// file instead. If that fails too, `fault` remains.
  void finish(Nanoseconds timeout = 1min);

  /// Why the last write failed, if it did.
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

 private:
  void hold(RecordingEvent event);
  void write_held();
  void checkpoint_if_due(bool may_checkpoint);

  Database database_;
  RecordingLog log_;
  Notice notice_;
  std::shared_ptr<void> protection_;
  bool has_given_up_ = false;
  std::vector<RecordingEvent> held_;
  std::size_t samples_held_ = 0;
  /// The frames that came after those in `held_`.
  FrameSpool spool_;
  /// For each recording that is dropping frames, where its gap lies in `held_`.
  std::map<std::size_t, std::size_t> overflow_gaps_;
  std::size_t pages_since_checkpoint_ = 0;
  std::optional<std::string> fault_;
};

}  // namespace wattbench
