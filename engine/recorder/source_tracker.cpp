#include "engine/recorder/source_tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "base/os/identity.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Until a meter's period is known, it may be the stock one.
constexpr Nanoseconds stock_period = 9800ms;
/// The number of messages is limited, because advice can quote whatever a meter sent.
constexpr std::size_t most_advice = 32;
/// A period that was estimated from fewer intervals is too uncertain for dating a backlog.
constexpr std::size_t intervals_to_date_by = 3;

}  // namespace

SourceTracker::SourceTracker(SourceStatus names, const Source& source, Emit emit, Show show, Notice notice,
                             Instant now)
    : source_(source),
      emit_(std::move(emit)),
      show_(std::move(show)),
      notice_(std::move(notice)),
      status_(std::move(names)),
      began_(now),
      periods_(now) {
  status_.recording_uuid = new_uuid();
  emit_(RecordingBegan{status_.recording_uuid, status_.url, now});
}

void SourceTracker::accept(Frame frame) {
  // A bridge's backlog can be older than this recording.
  if (!status_.latest && frame.arrived < began_) {
    periods_ = PeriodTracker(frame.arrived);
  }
  admit_channels(frame);
  if (frame.samples.empty()) {
    return;
  }
  if (!backlog_ && may_have_piled_up(frame)) {
    backlog_.emplace(*status_.latest, *status_.period);
  }
  if (!backlog_) {
    record(std::move(frame));
  } else if (backlog_->add(std::move(frame))) {
    settle_backlog();
  }
}

bool SourceTracker::may_have_piled_up(const Frame& frame) const {
  return !is_plug() && !status_.refresh && status_.intervals >= intervals_to_date_by && !frame.odd_window &&
         frame.arrived - status_.latest->arrived > Backlog::least_silence(*status_.period) && !is_in_outage();
}

void SourceTracker::settle_backlog() {
  if (!backlog_) {
    return;
  }
  Backlog::Outcome outcome = std::exchange(backlog_, std::nullopt)->settle();
  if (outcome.has_undated_frames) {
    open_gap(Backlog::undated_reason);
  }
  for (Frame& frame : outcome.frames) {
    record(std::move(frame));
  }
}

void SourceTracker::record(Frame frame) {
  const auto is_sound = [](const Sample& sample) { return sample.left_out.empty(); };
  if (std::ranges::all_of(frame.samples, is_sound)) {
    take_sound_values(frame, {});
  } else {
    Frame sound = frame;
    sound.samples.clear();
    std::vector<Sample> left_out;
    std::ranges::partition_copy(frame.samples, std::back_inserter(sound.samples),
                                std::back_inserter(left_out), is_sound);
    if (!sound.samples.empty()) {
      take_sound_values(sound, std::move(left_out));
    }
  }
  emit_(std::move(frame));
}

void SourceTracker::take_sound_values(const Frame& sound, std::vector<Sample> left_out) {
  // A plug's other values go on while its power is unknown. Where it reports on change, they show that an
  // unchanged power still holds.
  const bool lacks_power =
      is_plug() && !has_watts(sound) && std::ranges::count(status_.channels, "W", &ChannelTraits::unit) > 0;
  if (!lacks_power || (reports_on_change_ && !status_.in_gap())) {
    note_reading(sound, left_out.empty());
  }
  show(sound, std::move(left_out));
}

bool SourceTracker::has_watts(const Frame& frame) const {
  return std::ranges::any_of(status_.channels, [&](const ChannelTraits& channel) {
    return channel.unit == "W" && frame.value(channel.key);
  });
}

/// `is_whole` is false if some of the frame's values were left out.
void SourceTracker::note_reading(const Frame& frame, bool is_whole) {
  if (!status_.in_gap() && frame.arrived > silence_deadline()) {
    open_gap(std::nullopt);
  }
  // A silence may be a longer period. An outage says nothing about the period.
  const bool is_filled = frame.follows_on && frame.arrived <= silence_deadline();
  if (!is_plug() && !status_.refresh && (frame.odd_window || is_filled || !is_in_outage())) {
    track_period(frame, is_whole);
  }
  if (status_.in_gap()) {
    notice_(
        fmt::format("{}: readings are coming in{}.", status_.url, is_filled ? ", and none was lost" : ""));
    if (is_filled) {
      withdraw_gap();
    }
  }
  note_break_before(frame);
  if (status_.in_gap()) {
    close_gap(frame.arrived);
  }
  heard_ = frame.arrived;
}

/// The board's count shows restarts and missed reports that are too short to be a silence.
void SourceTracker::note_break_before(const Frame& frame) {
  const std::int64_t step = frame.counter && status_.latest && status_.latest->counter
                                ? *frame.counter - *status_.latest->counter
                                : 1;
  if (step < 0) {
    ++status_.restarts;
    lose("the meter restarted");
  } else if (step > 1) {
    status_.missed += static_cast<std::size_t>(step - 1);
    if (!status_.in_gap()) {
      // This is not an outage, because a phase can do without a report or two.
      ++status_.gaps;
      status_.last_gap = Gap{status_.latest->arrived, frame.arrived,
                             count_of(static_cast<std::size_t>(step - 1), "report") + " went missing"};
      emit_(*status_.last_gap);
    }
  }
}

void SourceTracker::show(const Frame& frame, std::vector<Sample> left_out) {
  ++status_.frames;
  status_.latest_left_out = std::move(left_out);
  status_.latest = frame;
  for (const ChannelTraits& channel : status_.channels) {
    if (channel.scale != Scale{}) {
      for (Sample& sample : status_.latest->samples) {
        sample.value = sample.key == channel.key ? channel.scale(sample.value) : sample.value;
      }
    }
  }
  if (is_plug() && has_watts(frame)) {
    const std::optional<Frame> earlier = std::exchange(status_.latest_change, status_.latest);
    // Each outlet of a plug speaks for itself, and its silence means no change.
    if (earlier) {
      std::ranges::copy_if(earlier->samples, std::back_inserter(status_.latest_change->samples),
                           [&](const Sample& sample) { return !frame.value(sample.key); });
    }
  }
  show_(status_);
}

void SourceTracker::reject(std::string_view reason) {
  ++status_.rejected;
  status_.last_rejection = reason;
}

void SourceTracker::reject_past_limit(std::string_view reason) {
  reject(reason);
  advise(fmt::format("refused {}; recording goes on", reason));
}

void SourceTracker::advise(const std::string& advice) {
  if (advice_given_.size() < most_advice && advice_given_.insert(advice).second) {
    notice_(fmt::format("{}: {}{}", status_.url, advice, advice.ends_with('.') ? "" : "."));
  }
}

void SourceTracker::lose(const std::string& reason, std::optional<Instant> since) {
  settle_backlog();
  if (!is_in_outage()) {
    open_gap(reason, since);
  }
}

void SourceTracker::fail(const Diagnosis& error) {
  status_.last_error = error;
  lose(error.text());
}

void SourceTracker::state_cadence(Cadence cadence) {
  status_.cadence = cadence;
  if (status_.awaits_cadence()) {
    return;
  }
  reports_on_change_ = cadence.kind == Cadence::Kind::on_change;
  status_.period = reports_on_change_ ? plug_window : cadence.period;
  for (ChannelTraits& channel : status_.channels) {
    apply_cadence(channel);
    state_timing(channel, *status_.period, cadence.since);
  }
  // A pause that was too long for the period that the plug seemed to have is normal if it reports on change.
  if (reports_on_change_ && status_.in_gap() && is_silence_ && status_.last_gap->start >= cadence.since) {
    withdraw_gap();
  }
}

void SourceTracker::state_refresh(Refresh refresh) {
  // The first statement also covers the readings that came before there was anything to tell it by.
  const Instant from = status_.refresh ? refresh.since : std::min(periods_.start(), refresh.since);
  status_.refresh = refresh;
  status_.period = refresh.period;
  for (const ChannelTraits& channel : status_.channels) {
    state_timing(channel, refresh.period, from);
  }
}

void SourceTracker::apply_cadence(ChannelTraits& channel) const {
  if (status_.cadence && !status_.awaits_cadence()) {
    channel.on_change = status_.cadence->kind == Cadence::Kind::on_change;
    channel.window = channel.on_change ? std::optional(plug_window) : std::nullopt;
    channel.slack = status_.cadence->slack;
  }
}

std::optional<Instant> SourceTracker::review(Instant now) {
  if (backlog_ && now > backlog_->deadline()) {
    settle_backlog();
  }
  if (stated_rejected_ != status_.rejected) {
    stated_rejected_ = status_.rejected;
    emit_(InputsRejected{stated_rejected_});
  }
  if (backlog_) {
    return backlog_->deadline();
  }
  if (!status_.in_gap() && now > silence_deadline()) {
    open_gap(std::nullopt);
  }
  return status_.in_gap() ? std::nullopt : std::optional(silence_deadline());
}

void SourceTracker::end(Instant now, const std::string& reason) {
  settle_backlog();
  review(now);
  if (!status_.latest && !status_.in_gap()) {
    open_gap(std::nullopt);
  }
  if (status_.in_gap()) {
    close_gap(now);
  }
  if (!reason.empty()) {
    emit_(Gap{now, std::nullopt, reason});
  }
  emit_(RecordingEnded{now});
}

void SourceTracker::rename(std::string url, Instant now) {
  status_.url = std::move(url);
  emit_(RecordingRenamed{status_.url, now});
}

Nanoseconds SourceTracker::likely_period() const {
  return status_.period.value_or(status_.cadence ? default_plug_period : stock_period);
}

Instant SourceTracker::silence_deadline() const {
  const MeterTiming timing{.period = likely_period(), .on_change = reports_on_change_};
  return heard_.value_or(began_) + timing.longest_silence();
}

void SourceTracker::open_gap(const std::optional<std::string>& reason, std::optional<Instant> since) {
  const Instant start = status_.in_gap() ? status_.last_gap->start : since.value_or(heard_.value_or(began_));
  status_.gaps += status_.in_gap() ? 0 : 1;
  is_silence_ = !reason;
  status_.last_gap = Gap{start, std::nullopt, reason.value_or("the meter was silent")};
  // No value holds across a gap.
  status_.latest_change.reset();
  state_gap();
  notice_(fmt::format("{}: no readings: {}.", status_.url, status_.last_gap->reason));
}

void SourceTracker::close_gap(Instant end) {
  status_.last_gap->end = std::max(end, status_.last_gap->start);
  state_gap();
}

void SourceTracker::withdraw_gap() {
  emit_(GapFilled{status_.last_gap->start});
  status_.last_outage = is_silence_ ? status_.last_outage : std::nullopt;
  status_.last_gap.reset();
  --status_.gaps;
}

void SourceTracker::state_gap() {
  if (!is_silence_) {
    status_.last_outage = status_.last_gap;
  }
  emit_(*status_.last_gap);
}

void SourceTracker::admit_channels(Frame& frame) {
  for (const Sample& sample : frame.samples) {
    if (keys_.size() < limits::channels_per_source && keys_.insert(sample.key).second) {
      admit(source_.traits_of(sample.key, frame));
    }
  }
  if (keys_.size() == limits::channels_per_source &&
      std::erase_if(frame.samples, [this](const Sample& sample) { return !keys_.contains(sample.key); }) >
          0) {
    reject_past_limit("a channel past the limit of 256 for a source");
  }
}

void SourceTracker::admit(ChannelTraits channel) {
  apply_cadence(channel);
  emit_(channel);
  if (channel.on_change) {
    reports_on_change_ = true;
    status_.period = channel.window;
  }
  // A gain must apply even to a meter that reports only once.
  if (status_.period || status_.cadence || channel.scale != Scale{}) {
    state_timing(channel, likely_period(), periods_.start());
  }
  if (channel.caveat) {
    advise(channel.caveat->text());
  }
  status_.channels.push_back(std::move(channel));
}

/// A board's means are left out when its period is in doubt, so the period is found afresh after them.
void SourceTracker::track_period(const Frame& frame, bool is_whole) {
  std::optional<Instant> from;
  if (frame.odd_window || !is_whole) {
    periods_ = PeriodTracker(frame.arrived + 1ns);
    from = frame.odd_window ? std::optional(frame.arrived) : std::nullopt;
  } else if (status_.latest) {
    from = periods_.add(*status_.latest, frame);
  }
  status_.period = periods_.period();
  status_.intervals = periods_.intervals();
  for (const ChannelTraits& channel : from ? std::span(status_.channels) : std::span<ChannelTraits>{}) {
    state_timing(channel, frame.odd_window ? *frame.odd_window : *status_.period, *from);
  }
}

void SourceTracker::state_timing(const ChannelTraits& channel, Nanoseconds period, Instant from) {
  emit_(TimingFound{channel.key, from, timing_for(channel, period, status_.given)});
}

}  // namespace wattbench
