#include "daemon/recorder/source_tracker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/identity.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

constexpr const char* silence = "the meter was silent";
/// Until a meter's period is known, it may be the stock one.
constexpr Nanoseconds stock_period = 9800ms;
/// Advice can quote what a meter sent, so there is no end to the different texts.
constexpr std::size_t most_advice = 32;

}  // namespace

SourceTracker::SourceTracker(SourceStatus names, const Source& source, Emit emit, Notice notice, Instant now)
    : source_(source),
      emit_(std::move(emit)),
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
  if (!status_.in_gap() && frame.arrived > silence_deadline()) {
    open_gap(silence);
  }
  // A silence may be a longer period. An outage says nothing about the period.
  const bool is_filled = frame.follows_on && frame.arrived <= silence_deadline();
  if (!reports_on_change_ &&
      (frame.odd_window || is_filled || !status_.in_gap() || status_.last_gap->reason == silence)) {
    track_period(frame);
  }
  if (status_.in_gap()) {
    notice_(
        fmt::format("{}: readings are coming in{}.", status_.url, is_filled ? ", and none was lost" : ""));
    if (is_filled) {
      emit_(GapFilled{status_.last_gap->start});
      status_.last_outage = status_.last_gap->reason == silence ? status_.last_outage : std::nullopt;
      status_.last_gap.reset();
      --status_.gaps;
    }
  }
  note_break_before(frame);
  if (status_.in_gap()) {
    close_gap(frame.arrived);
  }
  show(frame);
  emit_(std::move(frame));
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
      // Not an outage: a phase can do without a report or two.
      ++status_.gaps;
      status_.last_gap = Gap{status_.latest->arrived, frame.arrived,
                             count_of(static_cast<std::size_t>(step - 1), "report") + " went missing"};
      emit_(*status_.last_gap);
    }
  }
}

void SourceTracker::show(const Frame& frame) {
  ++status_.frames;
  status_.latest = frame;
  for (const ChannelTraits& channel : status_.channels) {
    if (channel.scale != Scale{}) {
      for (Sample& sample : status_.latest->samples) {
        sample.value = sample.key == channel.key ? channel.scale(sample.value) : sample.value;
      }
    }
  }
  if (reports_on_change_ && std::ranges::any_of(status_.channels, [&](const ChannelTraits& channel) {
        return channel.unit == "W" && frame.value(channel.key);
      })) {
    const std::optional<Frame> earlier = std::exchange(status_.latest_change, status_.latest);
    // Each outlet of a plug speaks for itself, and its silence means no change.
    if (earlier) {
      std::ranges::copy_if(earlier->samples, std::back_inserter(status_.latest_change->samples),
                           [&](const Sample& sample) { return !frame.value(sample.key); });
    }
  }
}

void SourceTracker::reject(std::string_view reason) {
  ++status_.rejected;
  status_.last_rejection = reason;
  if (reason.find("the limit of") != std::string_view::npos) {
    advise(fmt::format("refused {}; recording goes on", reason));
  }
}

void SourceTracker::advise(const std::string& advice) {
  if (advice_given_.size() < most_advice && advice_given_.insert(advice).second) {
    notice_(fmt::format("{}: {}{}", status_.url, advice, advice.ends_with('.') ? "" : "."));
  }
}

void SourceTracker::lose(const std::string& reason) {
  if (!status_.in_gap() || status_.last_gap->reason == silence) {
    open_gap(reason);
  }
}

std::optional<Instant> SourceTracker::review(Instant now) {
  if (stated_rejected_ != status_.rejected) {
    stated_rejected_ = status_.rejected;
    emit_(InputsRejected{stated_rejected_});
  }
  if (!status_.in_gap() && now > silence_deadline()) {
    open_gap(silence);
  }
  return status_.in_gap() ? std::nullopt : std::optional(silence_deadline());
}

void SourceTracker::end(Instant now, const std::string& reason) {
  review(now);
  if (!status_.latest && !status_.in_gap()) {
    open_gap(silence);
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

Instant SourceTracker::silence_deadline() const {
  const MeterTiming timing{.period = status_.period.value_or(stock_period), .on_change = reports_on_change_};
  return (status_.latest ? status_.latest->arrived : began_) + timing.longest_silence();
}

void SourceTracker::open_gap(const std::string& reason) {
  status_.gaps += status_.in_gap() ? 0 : 1;
  status_.last_gap = Gap{status_.latest ? status_.latest->arrived : began_, std::nullopt, reason};
  state_gap();
  notice_(fmt::format("{}: no readings: {}.", status_.url, reason));
}

void SourceTracker::close_gap(Instant end) {
  status_.last_gap->end = std::max(end, status_.last_gap->start);
  state_gap();
}

void SourceTracker::state_gap() {
  if (status_.last_gap->reason != silence) {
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
    reject("a channel past the limit of 256 for a source");
  }
}

void SourceTracker::admit(ChannelTraits channel) {
  emit_(channel);
  if (channel.on_change) {
    reports_on_change_ = true;
    status_.period = channel.window;
  }
  // A gain must apply even to a meter that reports only once.
  if (status_.period || channel.scale != Scale{}) {
    state_timing(channel, status_.period.value_or(stock_period), periods_.start());
  }
  if (!channel.caveat.empty()) {
    advise(channel.caveat);
  }
  status_.channels.push_back(std::move(channel));
}

void SourceTracker::track_period(const Frame& frame) {
  std::optional<Instant> from;
  if (frame.odd_window) {
    periods_ = PeriodTracker(frame.arrived + 1ns);
    from = frame.arrived;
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
