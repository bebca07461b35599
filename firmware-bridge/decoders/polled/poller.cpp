#include "firmware-bridge/decoders/polled/poller.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// A counter that changes less often than this cannot follow the phases of a campaign.
constexpr Nanoseconds slowest_useful_counter = 20s;

/// Meters give these in place of a power that they do not have.
bool is_placeholder_w(double watts) {
  constexpr std::array<double, 6> placeholders{-1, -999, -9999, -32768, 32767, 65535};
  return std::abs(watts) >= 1e9 || std::ranges::count(placeholders, watts) > 0;
}

Nanoseconds duration_between(const Setting& option, Nanoseconds least, Nanoseconds most) {
  const Nanoseconds duration = option.text() == "0" ? 0s : option.as(parse_duration);
  if (duration < least || duration > most) {
    option.refuse(fmt::format("write a time from {} to {}", format_duration(least), format_duration(most)));
  }
  return duration;
}

MeterScope scope_option(const Setting& option) {
  for (const MeterScope scope :
       {MeterScope::wall, MeterScope::system, MeterScope::cpu, MeterScope::gpu, MeterScope::part}) {
    if (equal_ignoring_case(option.text(), names_of(scope).at(static_cast<std::size_t>(scope)))) {
      return scope;
    }
  }
  option.refuse("write wall, system, cpu, gpu or part");
}

}  // namespace

SettingReaders PollOptions::readers() {
  return {{"period", [this](const Setting& time) { period = duration_between(time, 10ms, 1h); }},
          {"refresh", [this](const Setting& time) { refresh = duration_between(time, 0s, 1h); }},
          {"timeout", [this](const Setting& time) { timeout = duration_between(time, 50ms, 10min); }},
          {"scope", [this](const Setting& name) { scope = scope_option(name); }}};
}

void Poller::describe(MeterDescription description) {
  const bool is_same_pace = last_poll_ && description.refresh == description_.refresh &&
                            description.assumed_refresh == description_.assumed_refresh;
  description_ = std::move(description);
  if (!is_same_pace) {
    finder_ = new_finder();
  }
}

RefreshFinder Poller::new_finder() const {
  return RefreshFinder(description_.assumed_refresh,
                       options_.refresh ? options_.refresh : description_.refresh);
}

const PolledChannel* Poller::channel_of(const std::string& key) const {
  const auto found = std::ranges::find(description_.channels, key, &PolledChannel::key);
  return found == description_.channels.end() ? nullptr : &*found;
}

const PolledChannel* Poller::main_channel() const {
  const std::vector<PolledChannel>& channels = description_.channels;
  const auto found = std::ranges::count(channels, "W", &PolledChannel::unit) == 1
                         ? std::ranges::find(channels, "W", &PolledChannel::unit)
                         : std::ranges::find_if(channels, &PolledChannel::is_main);
  return found == channels.end() ? nullptr : &*found;
}

void Poller::add(TimeSpan poll, std::vector<Measurement> measurements, FrameSink& sink) {
  // A store's first answer is its history, which shows its pace. Only the newest of that is a reading.
  const bool is_history = !last_poll_ && measurements.size() > 1;
  for (Measurement& measurement : measurements) {
    if (!measurement.advice.empty()) {
      sink.advise(measurement.advice);
    }
    const bool is_wanted = !is_history || &measurement == &measurements.back();
    const TimeSpan span =
        measurement.measured ? TimeSpan{*measurement.measured, *measurement.measured} : poll;
    Frame frame{.samples = std::move(measurement.samples)};
    // After a new connection, a store sends its history again, with times that may be a little off.
    const bool is_old = measurement.measured && span.end - finder_.poll_spacing() / 4 <= last_poll_;
    if (is_old || (measurement.gap.empty() && frame.samples.empty())) {
      continue;
    }
    if (const std::string gap = measurement.gap.empty() ? remove_placeholders(frame) : measurement.gap;
        !gap.empty()) {
      is_wanted ? lose(gap, sink) : finder_.interrupt();
    } else if (auto reading = reading_from(span, std::move(frame), sink); reading && is_wanted) {
      last_reading_ = reading->arrived;
      state_refresh(reading->arrived, sink);
      sink.accept(std::move(*reading));
    } else if (is_wanted && stated_) {
      state_refresh(span.end, sink);
    }
  }
}

std::string Poller::remove_placeholders(Frame& frame) const {
  std::string reason = "the meter gave no value for its power";
  bool has_lost_power = false;
  std::vector<std::string> spoiled_sums;
  std::erase_if(frame.samples, [&](const Sample& sample) {
    const PolledChannel* channel = channel_of(sample.key);
    const bool is_power = channel != nullptr && channel->unit == "W";
    const bool is_placeholder = is_power && is_placeholder_w(sample.value);
    if (is_placeholder) {
      reason =
          fmt::format("the meter gave {:.10g} for {}, which stands for no value", sample.value, sample.key);
    }
    const bool is_removed = channel == nullptr || is_placeholder || !std::isfinite(sample.value);
    has_lost_power |= is_removed && is_power;
    if (is_removed && is_power) {
      spoiled_sums.insert(spoiled_sums.end(), channel->part_of.begin(), channel->part_of.end());
    }
    return is_removed;
  });
  // A driver has added the placeholder into its total, where it no longer looks like one.
  std::erase_if(frame.samples,
                [&](const Sample& sample) { return std::ranges::count(spoiled_sums, sample.key) > 0; });
  const PolledChannel* main = main_channel();
  const bool has_power = std::ranges::any_of(
      frame.samples, [this](const Sample& sample) { return channel_of(sample.key)->unit == "W"; });
  const bool is_useless = main != nullptr ? !frame.value(main->key) : has_lost_power && !has_power;
  return is_useless || frame.samples.empty() ? reason : "";
}

/// Only power shows the refresh, because other values, such as a clock, may change at every poll.
std::vector<double> Poller::watched_values(const Frame& frame) const {
  if (counter_use_ == CounterUse::used) {
    return {*frame.value(polled_energy_key)};
  }
  if (const PolledChannel* main = main_channel()) {
    return {*frame.value(main->key)};
  }
  std::vector<double> watts;
  std::vector<double> others;
  for (const Sample& sample : frame.samples) {
    (channel_of(sample.key)->unit == "W" ? watts : others).push_back(sample.value);
  }
  return watts.empty() ? others : watts;
}

/// A counter is finer than the watts if one of its steps, spread over a refresh, is less than one of theirs.
/// The counter must also be seen to move, since many meters list one that they seldom or never update.
void Poller::choose_counter_use(Instant now, const Frame& frame) {
  const std::optional<double> energy_j = frame.value(polled_energy_key);
  if (counter_use_ == CounterUse::undecided) {
    const PolledChannel* main = main_channel();
    const auto step_of = [&](const PolledChannel& channel) {
      return channel.step.value_or(decimal_step(*frame.value(channel.key)));
    };
    const Nanoseconds refresh = finder_.period().value_or(1s);
    if (energy_j && std::ranges::count(description_.channels, "W", &PolledChannel::unit) == 0) {
      counter_use_ = CounterUse::used;
    } else {
      const bool is_finer = energy_j && main != nullptr &&
                            step_of(*channel_of(polled_energy_key)) / to_seconds(refresh) < step_of(*main);
      counter_use_ = is_finer ? CounterUse::on_trial : CounterUse::unused;
    }
  }
  if (counter_use_ == CounterUse::on_trial && energy_j) {
    const std::optional<Instant> before = counted_.changed();
    if (counted_.add(now, *energy_j) && now - *before <= slowest_useful_counter) {
      counter_use_ = CounterUse::used;
      finder_ = new_finder();
      counted_ = {};
    }
  }
}

std::optional<Frame> Poller::reading_from(TimeSpan poll, Frame frame, FrameSink& sink) {
  last_poll_ = poll.end;
  choose_counter_use(poll.end, frame);
  const std::optional<double> energy_j = frame.value(polled_energy_key);
  const bool is_counted = counter_use_ == CounterUse::used;
  if (is_counted && (!energy_j || counted_.would_fall_to(*energy_j))) {
    lose(energy_j ? "the meter's energy counter was reset" : "the meter gave no value for its energy", sink);
    return std::nullopt;
  }
  const auto reading = finder_.add(poll, watched_values(frame));
  if (is_counted) {
    const std::optional<double> watts = counted_.add(reading ? reading->refreshed : poll.end, *energy_j);
    if (!watts || is_placeholder_w(*watts)) {
      return std::nullopt;
    }
    std::erase_if(frame.samples, [](const Sample& sample) { return sample.key == counted_power_key; });
    frame.samples.push_back({counted_power_key, *watts});
  }
  if (!reading) {
    return std::nullopt;
  }
  frame.arrived = reading->refreshed;
  return frame;
}

/// Each statement is stored, so after the first few, jitter must not cause another.
void Poller::state_refresh(Instant now, FrameSink& sink) {
  constexpr int early_statements = 6;
  const std::optional<Nanoseconds> period = finder_.period();
  if (!period) {
    return;
  }
  const bool is_early = statements_ < early_statements;
  if (!stated_ || stated_->is_found != finder_.is_found() ||
      (std::chrono::abs(*period - stated_->period) > *period / (finder_.is_slow() ? 50 : 5) &&
       (is_early || now - stated_->since > 2s))) {
    stated_ = Refresh{*period, finder_.is_found(), now};
    statements_ += is_early ? 1 : 0;
    sink.state_refresh(*stated_);
  }
}

void Poller::lose(const std::string& reason, FrameSink& sink) {
  finder_.interrupt();
  counted_ = {};
  sink.lose_node("", reason, last_reading_.value_or(BootClock::now()));
}

/// A slow meter is polled ten times for each refresh. A meter that answers slowly gets a rest between polls.
Instant Poller::next_poll(Instant began, Instant now) const {
  const bool may_slow_down = description_.poll_period > 0s && finder_.is_found() && finder_.period();
  const Nanoseconds period = options_.period.value_or(
      std::max(description_.poll_period, may_slow_down ? *finder_.period() / 10 : 0ns));
  return std::max(began + period, now + period / 2);
}

ChannelTraits Poller::traits_of(const std::string& key, const Frame& frame) const {
  const PolledChannel* main = main_channel();
  const bool is_counted = key == counted_power_key && counter_use_ == CounterUse::used;
  const PolledChannel counted =
      main != nullptr ? *main
                      : PolledChannel{.covers = is_counted ? channel_of(polled_energy_key)->covers : ""};
  const PolledChannel& channel = is_counted ? counted : *channel_of(key);
  ChannelTraits traits{.key = key,
                       .unit = channel.unit,
                       .is_main = is_counted || (channel.is_main && counter_use_ == CounterUse::unused),
                       .window = is_counted ? std::nullopt : channel.window,
                       .accuracy = channel.accuracy,
                       .covers = options_.scope == MeterScope::unknown ? channel.covers : "",
                       .part_of = channel.part_of,
                       .info = {.scope = options_.scope}};
  if (is_counted && main != nullptr) {
    traits.part_of.push_back(main->key);
  }
  // A recording starts at rest, where the fixed part of the error is the largest share of the reading.
  if (const double size = std::abs(*frame.value(key)); channel.accuracy && size > channel.accuracy_offset) {
    traits.accuracy = *channel.accuracy + channel.accuracy_offset / size;
  }
  return traits;
}

}  // namespace wattbench
