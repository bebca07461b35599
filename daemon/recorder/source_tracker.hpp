#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "daemon/notice.hpp"
#include "firmware-bridge/source.hpp"
#include "store/recording_log.hpp"

namespace wattbench {

struct SourceStatus {
  std::string url;
  std::string recording_uuid;
  GivenTiming given;
  std::vector<ChannelTraits> channels;
  std::optional<Frame> latest;
  std::optional<Nanoseconds> period;
  std::size_t frames = 0;
  std::size_t rejected = 0;
  std::string last_rejection;
  std::size_t gaps = 0;
  /// Open while it has no end.
  std::optional<Gap> last_gap;
  /// The last gap that was more than a silence, which frames that were only late can explain.
  std::optional<Gap> last_outage;

  [[nodiscard]] bool in_gap() const { return last_gap && !last_gap->end; }
  /// A value from before a gap is not a current one.
  [[nodiscard]] bool is_live() const { return latest && !in_gap(); }
};

/// Turns what happens to one source into the events of its recording: frames, channels, timing and gaps.
class SourceTracker {
 public:
  using Emit = std::function<void(decltype(RecordingEvent::what))>;

  SourceTracker(const std::string& url, const Source& source, const GivenTiming& given, Emit emit,
                Notice notice, Instant now);

  void accept(Frame frame);
  void reject(std::string_view reason);
  /// Opens a gap that lasts until the next frame.
  void lose(const std::string& reason);
  /// Does what is due, and says when a silence would next count as a gap.
  std::optional<Instant> review(Instant now);
  /// With a reason, it leaves a gap open until this source is next recorded.
  void end(Instant now, const std::string& reason);

  [[nodiscard]] const SourceStatus& status() const { return status_; }

 private:
  [[nodiscard]] Instant silence_deadline() const;
  void open_gap(const std::string& reason);
  void close_gap(Instant end);
  void state_gap();
  void admit_channels(Frame& frame);
  void track_period(const Frame& frame);
  void state_timing(const ChannelTraits& channel, Instant from);

  const Source& source_;

  Emit emit_;
  Notice notice_;
  SourceStatus status_;
  Instant began_;
  std::unordered_set<std::string> keys_;
  std::deque<Nanoseconds> intervals_;
  std::size_t intervals_seen_ = 0;
  std::optional<Nanoseconds> stated_period_;
  Instant stated_at_;
  std::size_t stated_rejected_ = 0;
  std::set<std::string, std::less<>> limits_named_;
};

}  // namespace wattbench
