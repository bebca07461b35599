#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "base/text/error.hpp"
#include "engine/recorder/backlog.hpp"
#include "engine/recorder/period_tracker.hpp"
#include "engine/recorder/source_status.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

/// Turns what happens to one meter into the events of its recording: frames, channels, timing and gaps.
class SourceTracker {
 public:
  using Emit = std::function<void(decltype(RecordingEvent::what))>;
  /// Receives each frame as the status's `latest`, which holds only its sound values.
  using Show = std::function<void(const SourceStatus&)>;

  /// `names` has the URLs and the given timing.
  SourceTracker(SourceStatus names, const Source& source, Emit emit, Show show, Notice notice, Instant now);

  void accept(Frame frame);
  void reject(std::string_view reason);
  void reject_past_limit(std::string_view reason);
  void advise(const std::string& advice);
  /// Opens a gap that lasts until the next sound reading. By default it starts at the last one.
  void lose(const std::string& reason, std::optional<Instant> since = std::nullopt);
  /// Opens a gap for an error of the driver.
  void fail(const Diagnosis& error);
  void state_cadence(Cadence cadence);
  void state_refresh(Refresh refresh);
  void state_end() { status_.has_ended = true; }
  /// Handles the deadlines that have passed, and returns the next one.
  std::optional<Instant> review(Instant now);
  /// Ends the recording. If a reason is given, a gap stays open until this source is next recorded.
  void end(Instant now, const std::string& reason);
  /// Changes the URL. This is allowed only before the first frame.
  void rename(std::string url, Instant now);

  [[nodiscard]] const SourceStatus& status() const { return status_; }
  /// Whether frames are held that only `review` may release.
  [[nodiscard]] bool holds_frames() const { return backlog_.has_value(); }

 private:
  [[nodiscard]] Nanoseconds likely_period() const;
  [[nodiscard]] Instant silence_deadline() const;
  [[nodiscard]] bool may_have_piled_up(const Frame& frame) const;
  void settle_backlog();
  void record(Frame frame);
  void take_sound_values(const Frame& sound, std::vector<Sample> left_out);
  [[nodiscard]] bool is_plug() const { return reports_on_change_ || status_.cadence; }
  [[nodiscard]] bool has_watts(const Frame& frame) const;
  void note_reading(const Frame& frame, bool is_whole);
  void note_break_before(const Frame& frame);
  [[nodiscard]] bool is_in_outage() const { return status_.in_gap() && !is_silence_; }
  /// A gap without a reason is a silence.
  void open_gap(const std::optional<std::string>& reason, std::optional<Instant> since = std::nullopt);
  void close_gap(Instant end);
  /// Takes back the latest gap, because no reading was missing after all.
  void withdraw_gap();
  void state_gap();
  void admit_channels(Frame& frame);
  void admit(ChannelTraits channel);
  void apply_cadence(ChannelTraits& channel) const;
  void track_period(const Frame& frame, bool is_whole);
  void state_timing(const ChannelTraits& channel, Nanoseconds period, Instant from);
  void show(const Frame& frame, std::vector<Sample> left_out);

  const Source& source_;
  Emit emit_;
  Show show_;
  Notice notice_;
  SourceStatus status_;
  Instant began_;
  std::unordered_set<std::string> keys_;
  PeriodTracker periods_;
  /// When the meter last showed that its readings are current.
  std::optional<Instant> heard_;
  std::optional<Backlog> backlog_;
  bool reports_on_change_ = false;
  /// The open gap has no known cause, so frames that are only late may yet fill it.
  bool is_silence_ = false;
  std::size_t stated_rejected_ = 0;
  std::set<std::string, std::less<>> advice_given_;
};

}  // namespace wattbench
