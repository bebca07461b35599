#include "engine/live/meter_follower.hpp"

#include <algorithm>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// No span reaches back further than this from the latest reading.
constexpr Nanoseconds longest_followed_span = 2min;
/// The period is the median of this many intervals. Until there is one, it is that of a stock board.
constexpr std::size_t period_intervals = 9;
constexpr Nanoseconds assumed_period = 10s;

}  // namespace

MeterFollower::MeterFollower(SourceInfo modelled, std::string channel,
                             const std::vector<std::string>& sources)
    : modelled_(std::move(modelled)), wanted_(std::move(channel)) {
  for (const std::string& url : sources) {
    seen_.push_back({.source = url});
  }
}

void MeterFollower::hear(const SourceChannels& source, const Frame& frame) {
  if (frame.provenance().estimated) {
    return;
  }
  const std::lock_guard lock(mutex_);
  auto known = std::ranges::find(seen_, source.source, &SourceChannels::source);
  if (known == seen_.end()) {
    known = seen_.emplace(known);
  }
  if (known->source.empty() || known->channels.size() != source.channels.size()) {
    *known = source;
    choose_channel();
  }
  const auto watts = chosen_ && chosen_->source == source.source ? value_of(*chosen_, frame) : std::nullopt;
  if (watts && (readings_.empty() || readings_.back().reported <= frame.arrived)) {
    readings_.push_back({frame.arrived, *watts, frame.simulated});
    while (readings_.size() > period_intervals + 1 &&
           frame.arrived - readings_[1].reported > longest_followed_span) {
      readings_.pop_front();
    }
  }
}

std::optional<MeteredPower> MeterFollower::mean_over(TimeSpan span) const {
  const std::lock_guard lock(mutex_);
  if (readings_.empty()) {
    return std::nullopt;
  }
  const MeterTiming meter = timing();
  const Nanoseconds limit = meter.longest_silence();
  double joules = 0;
  Nanoseconds covered{};
  const auto add = [&](double watts, Instant start, Instant end) {
    const Nanoseconds overlap = span.overlap({start, end});
    joules += watts * to_seconds(overlap);
    covered += overlap;
  };
  // The latest reading stands until the meter's silence counts as a gap.
  add(readings_.back().value, readings_.back().reported, readings_.back().reported + limit);
  for (auto later = readings_.rbegin(); later != readings_.rend() && later->reported > span.start; ++later) {
    const auto earlier = later + 1;
    const bool follows_on = earlier != readings_.rend() && later->reported - earlier->reported <= limit;
    if (!meter.on_change) {
      add(later->value, follows_on ? earlier->reported : later->reported - meter.period, later->reported);
    } else if (follows_on) {
      add(earlier->value, earlier->reported, later->reported);
    }
  }
  if (2 * covered <= span.length()) {
    return std::nullopt;
  }
  return MeteredPower{chosen_->source, chosen_->name(), joules / to_seconds(covered),
                      readings_.back().simulated};
}

std::string MeterFollower::objection() const {
  const std::lock_guard lock(mutex_);
  return objection_;
}

/// A model that was fitted to a table does not say what its meter measured.
bool MeterFollower::suits(const SourceInfo& info) const {
  const bool is_other_card =
      !info.device.empty() && !modelled_.device.empty() && info.device != modelled_.device;
  return modelled_.scope == MeterScope::unknown || (info.scope == modelled_.scope && !is_other_card);
}

/// Throws InputError if there is none, or if there are several and the user has named none of them.
ChannelChoice MeterFollower::suitable_channel() const {
  if (!trim(wanted_).empty()) {
    if (ChannelChoice named = choose_power_channel(seen_, wanted_); suits(named.info)) {
      return named;
    }
  }
  std::vector<SourceChannels> suitable = seen_;
  for (SourceChannels& source : suitable) {
    std::erase_if(source.channels, [this](const ChannelTraits& channel) { return !suits(channel.info); });
  }
  if (candidate_channels(suitable).empty()) {
    throw InputError("no channel measures what the model estimates");
  }
  return choose_power_channel(suitable, "");
}

void MeterFollower::choose_channel() {
  const std::optional<ChannelChoice> earlier = std::exchange(chosen_, std::nullopt);
  try {
    chosen_ = suitable_channel();
    objection_.clear();
  } catch (const InputError& error) {
    objection_ = error.what();
  }
  if (chosen_ != earlier) {
    readings_.clear();
  }
}

MeterTiming MeterFollower::timing() const {
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = readings_.size() - 1; index > 0 && intervals.size() < period_intervals; --index) {
    intervals.push_back(readings_[index].reported - readings_[index - 1].reported);
  }
  return timing_for(traits_of(seen_, *chosen_),
                    intervals.empty() ? assumed_period : typical_interval(intervals), {});
}

}  // namespace wattbench
