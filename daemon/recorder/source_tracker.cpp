#include "daemon/recorder/source_tracker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.hpp"

namespace wattbench {
namespace {

constexpr const char* silence = "the meter was silent";
/// Until a meter's period is known, it may be the stock one.
constexpr Nanoseconds stock_period = 9800ms;
/// The period is the median of this many intervals.
constexpr std::size_t intervals_kept = 9;
/// A new timing row takes a change this large, and this long after the last, so that jitter adds none.
constexpr int period_change_divisor = 5;
constexpr Nanoseconds least_period_change = 10ms;
constexpr Nanoseconds least_timing_age = 2s;

}  // namespace

SourceTracker::SourceTracker(const std::string& url, const Source& source, const GivenTiming& given,
                             Emit emit, Notice notice, Instant now)
    : source_(source),

      emit_(std::move(emit)),
      notice_(std::move(notice)),
      status_{.url = url, .recording_uuid = new_uuid(), .given = given},
      began_(now) {
  emit_(RecordingBegan{status_.recording_uuid, url, now});
}

void SourceTracker::accept(Frame frame) {
  admit_channels(frame);
  if (frame.samples.empty()) {
    return;
  }
  if (!status_.in_gap() && frame.arrived > silence_deadline()) {
    open_gap(silence);
  }
  // A silence may be a longer period. An outage says nothing about the period.
  if (status_.latest && (!status_.in_gap() || status_.last_gap->reason == silence)) {
    track_period(frame);
  }
  if (status_.in_gap()) {
    close_gap(frame.arrived);
    notice_(fmt::format("{}: readings are coming in.", status_.url));
  }
  ++status_.frames;
  status_.latest = frame;
  emit_(std::move(frame));
}

void SourceTracker::reject(std::string_view reason) {
  ++status_.rejected;
  status_.last_rejection = reason;
  if (reason.find("limit") != std::string_view::npos && limits_named_.emplace(reason).second) {
    notice_(fmt::format("{}: refused {}; recording goes on.", status_.url, reason));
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

Instant SourceTracker::silence_deadline() const {
  return (status_.latest ? status_.latest->arrived : began_) +
         silence_limit(status_.period.value_or(stock_period));
}

void SourceTracker::open_gap(const std::string& reason) {
  status_.gaps += status_.in_gap() ? 0 : 1;
  status_.last_gap = Gap{status_.latest ? status_.latest->arrived : began_, std::nullopt, reason};
  state_gap();
  notice_(fmt::format("{}: no readings: {}.", status_.url, reason));
}

void SourceTracker::close_gap(Instant end) {
  status_.last_gap->end = end;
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
      status_.channels.push_back(source_.traits_of(sample.key, frame));
      emit_(status_.channels.back());
      if (stated_period_) {
        state_timing(status_.channels.back(), began_);
      }
    }
  }
  if (keys_.size() == limits::channels_per_source &&
      std::erase_if(frame.samples, [this](const Sample& sample) { return !keys_.contains(sample.key); }) >
          0) {
    reject("a channel past the limit of 256 for a source");
  }
}

void SourceTracker::track_period(const Frame& frame) {
  const Frame& previous = *status_.latest;
  const std::int64_t reports = frame.counter && previous.counter ? *frame.counter - *previous.counter : 1;
  if (reports < 1 || frame.arrived <= previous.arrived) {
    return;
  }
  intervals_.push_back(std::max<Nanoseconds>((frame.arrived - previous.arrived) / reports, 1ns));
  if (intervals_.size() > intervals_kept) {
    intervals_.pop_front();
  }
  const Nanoseconds period = typical_interval({intervals_.begin(), intervals_.end()});
  status_.period = period;

  // The first estimates each replace the last, back to the start. A later change holds from about when it
  // began.
  ++intervals_seen_;
  const bool is_early = intervals_seen_ == 1 || intervals_seen_ == 3 || intervals_seen_ == intervals_kept;
  const bool has_changed = stated_period_ && frame.arrived - stated_at_ > least_timing_age &&
                           std::chrono::abs(period - *stated_period_) >
                               std::max(least_period_change, period / period_change_divisor);
  if (is_early || has_changed) {
    stated_period_ = period;
    stated_at_ = frame.arrived;
    for (const ChannelTraits& channel : status_.channels) {
      state_timing(channel, intervals_seen_ <= intervals_kept ? began_ : frame.arrived - period * 9 / 2);
    }
  }
}

void SourceTracker::state_timing(const ChannelTraits& channel, Instant from) {
  emit_(TimingFound{channel.key, from, timing_for(channel, *stated_period_, status_.given)});
}

}  // namespace wattbench
