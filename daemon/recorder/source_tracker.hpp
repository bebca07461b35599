#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "daemon/notice.hpp"
#include "daemon/recorder/period_tracker.hpp"
#include "daemon/recorder/source_status.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

/// Turns what happens to one meter into the events of its recording: frames, channels, timing and gaps.
class SourceTracker {
 public:
  using Emit = std::function<void(decltype(RecordingEvent::what))>;

  /// `names` has the URLs and the given timing.
  SourceTracker(SourceStatus names, const Source& source, Emit emit, Notice notice, Instant now);

  void accept(Frame frame);
  void reject(std::string_view reason);
  void advise(const std::string& advice);
  /// Opens a gap that lasts until the next frame.
  void lose(const std::string& reason);
  /// Does what is due, and says when a silence would next count as a gap.
  std::optional<Instant> review(Instant now);
  /// With a reason, it leaves a gap open until this source is next recorded.
  void end(Instant now, const std::string& reason);
  /// Only before the first frame.
  void rename(std::string url, Instant now);

  [[nodiscard]] const SourceStatus& status() const { return status_; }

 private:
  [[nodiscard]] Instant silence_deadline() const;
  void note_break_before(const Frame& frame);
  void open_gap(const std::string& reason);
  void close_gap(Instant end);
  void state_gap();
  void admit_channels(Frame& frame);
  void admit(ChannelTraits channel);
  void track_period(const Frame& frame);
  void state_timing(const ChannelTraits& channel, Nanoseconds period, Instant from);
  void show(const Frame& frame);

  const Source& source_;
  Emit emit_;
  Notice notice_;
  SourceStatus status_;
  Instant began_;
  std::unordered_set<std::string> keys_;
  PeriodTracker periods_;
  bool reports_on_change_ = false;
  std::size_t stated_rejected_ = 0;
  std::set<std::string, std::less<>> advice_given_;
};

}  // namespace wattbench
