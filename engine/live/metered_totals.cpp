#include "engine/live/metered_totals.hpp"

#include <algorithm>
#include <utility>

#include "analysis/power-model/attribution.hpp"

namespace wattbench {
namespace {

/// No interval begins more than this long before the latest reading's own period.
constexpr Nanoseconds longest_metered_interval = 2min;

}  // namespace

void MeteredTotals::hear(const MeterNews& news) {
  const std::lock_guard lock(mutex_);
  if (const auto* reading = std::get_if<FollowedReading>(&news)) {
    keep(*reading);
  } else if (const auto* refusal = std::get_if<NoMeterFollowed>(&news)) {
    objection_ = refusal->objection;
    readings_.clear();
  } else if (!readings_.empty()) {
    KeptReading& last = readings_.back();
    last.stands_until = std::clamp(std::get<FollowedGap>(news).start, last.reported, last.stands_until);
  }
}

void MeteredTotals::keep(const FollowedReading& heard) {
  objection_.clear();
  if (heard.source != latest_.source || heard.channel != latest_.channel) {
    readings_.clear();
  }
  const Instant reported = heard.reading.reported;
  if (!readings_.empty() && reported < readings_.back().reported) {
    return;
  }
  latest_ = heard;
  const Nanoseconds silence = heard.timing.longest_silence();
  readings_.push_back({reported, heard.reading.value, reported + silence});
  while (readings_.size() > 1 && reported - readings_[1].reported > silence + longest_metered_interval) {
    readings_.pop_front();
  }
}

void MeteredTotals::add(LivePower estimated) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(estimated));
}

std::vector<LivePower> MeteredTotals::take_complete(Instant now) {
  const std::lock_guard lock(mutex_);
  std::vector<LivePower> complete;
  while (!waiting_.empty() && is_complete(waiting_.front().span, now)) {
    LivePower& power = complete.emplace_back(std::move(waiting_.front()));
    waiting_.pop_front();
    if (const std::optional<MeteredPower> meter = mean_over(power.span, now)) {
      set_metered_total(power, *meter);
    }
  }
  return complete;
}

bool MeteredTotals::is_waiting() const {
  const std::lock_guard lock(mutex_);
  return !waiting_.empty();
}

std::string MeteredTotals::objection() const {
  const std::lock_guard lock(mutex_);
  return objection_;
}

/// A reading counts for the time since the one before. If its window is longer than that, as a moving
/// average's is, then the middle of the window lies further back.
TimeSpan MeteredTotals::time_of_reports_on(TimeSpan span) const {
  const MeterTiming& timing = latest_.timing;
  const Nanoseconds excess = timing.on_change ? 0s : std::max(Nanoseconds(0), timing.window - timing.period);
  const Nanoseconds delay = timing.lag + (timing.slack + excess) / 2;
  return {span.start + delay, span.end + delay};
}

bool MeteredTotals::is_complete(TimeSpan span, Instant now) const {
  if (readings_.empty() || now - span.end >= longest_wait_ || now > readings_.back().stands_until) {
    return true;
  }
  return (latest_.timing.on_change ? now : readings_.back().reported) >= time_of_reports_on(span).end;
}

std::optional<MeteredPower> MeteredTotals::mean_over(TimeSpan span, Instant now) const {
  const MeterTiming& timing = latest_.timing;
  const TimeSpan reports = time_of_reports_on(span);
  double joules = 0;
  Nanoseconds covered{};
  const auto add_reading = [&](const KeptReading& reading, Instant start, Instant end) {
    const Nanoseconds overlap = reports.overlap({start, end});
    joules += reading.watts * to_seconds(overlap);
    covered += overlap;
  };
  // A meter that reports by a clock and has fallen silent says nothing about the time since.
  if (!readings_.empty() && (timing.on_change || now <= readings_.back().stands_until)) {
    add_reading(readings_.back(), readings_.back().reported, readings_.back().stands_until);
  }
  for (auto later = readings_.rbegin(); later != readings_.rend() && later->reported > reports.start;
       ++later) {
    const auto earlier = later + 1;
    const bool has_earlier = earlier != readings_.rend();
    if (!timing.on_change) {
      const bool follows_on = has_earlier && later->reported <= earlier->stands_until;
      add_reading(*later, follows_on ? earlier->reported : later->reported - timing.period, later->reported);
    } else if (has_earlier) {
      add_reading(*earlier, earlier->reported, std::min(later->reported, earlier->stands_until));
    }
  }
  if (2 * covered <= span.length()) {
    return std::nullopt;
  }
  return MeteredPower{latest_.source, latest_.channel, joules / to_seconds(covered),
                      latest_.reading.simulated};
}

}  // namespace wattbench
