#include "engine/run/heard_bench.hpp"

#include "analysis/phases/alignment.hpp"
#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// This many readings are kept from before the time asked for, to estimate the meter's period.
constexpr std::size_t context_readings = 64;

}  // namespace

HeardBench::HeardBench(ChannelChoice channel, std::stop_token stop, const std::vector<std::string>& cards)
    : channel_(std::move(channel)), stop_(std::move(stop)), probe_(cards) {}

void HeardBench::hear(const std::string& source, const Frame& frame) {
  if (const auto value = source == channel_.source ? value_of(channel_, frame) : std::nullopt) {
    const std::lock_guard lock(mutex_);
    if (heard_.empty() || heard_.back().reading.reported <= frame.arrived) {
      heard_.push_back({{frame.arrived, *value, frame.simulated}, frame.counter});
    }
    mains_v_ = mains_voltage(frame);
    arrived_.notify_one();
  }
}

Surroundings HeardBench::end_watch() {
  Surroundings surroundings = probe_.since_begin();
  const std::lock_guard lock(mutex_);
  surroundings.mains_v = mains_v_;
  return surroundings;
}

void HeardBench::wait_until(Instant time) { sleep_for(time - now(), stop_); }

bool HeardBench::await_reading(Instant after, Instant deadline) {
  std::unique_lock lock(mutex_);
  const bool came = arrived_.wait_for(lock, stop_, deadline - now(), [&] {
    return !heard_.empty() && heard_.back().reading.reported > after;
  });
  if (stop_.stop_requested()) {
    throw Stopped();
  }
  return came;
}

std::vector<Reading> HeardBench::readings_since(Instant time) {
  const std::lock_guard lock(mutex_);
  while (heard_.size() > context_readings && heard_[context_readings].reading.reported < time) {
    heard_.pop_front();
  }
  std::vector<Reading> readings;
  std::vector<CountedArrival> arrivals;
  for (const auto& [reading, counter] : heard_) {
    if (counter) {
      arrivals.push_back({std::ssize(readings), *counter, reading.reported});
    }
    readings.push_back(reading);
  }
  for (const FrameDelay& delay : find_delays(arrivals)) {
    readings[static_cast<std::size_t>(delay.frame_id)].reported -= delay.delay;
  }
  std::erase_if(readings, [time](const Reading& reading) { return reading.reported < time; });
  return readings;
}

LiveBench::LiveBench(Recorder& recorder, const ChannelChoice& channel, std::stop_token stop,
                     const std::vector<std::string>& cards)
    : HeardBench(channel, std::move(stop), cards),
      recorder_(recorder),
      source_(channel.source),
      subscription_(
          recorder.subscribe([this](const SourceStatus& source) { hear(source.url, *source.latest); })) {
  for (const SourceStatus& source : recorder.status()) {
    if (source.latest_change) {
      hear(source.url, *source.latest_change);
    }
  }
}

std::optional<std::string> LiveBench::outage_since(Instant time) const {
  for (const SourceStatus& source : recorder_.status()) {
    if (source.url == source_ && source.last_outage &&
        source.last_outage->end.value_or(Instant::max()) > time) {
      return source.last_outage->reason;
    }
  }
  return std::nullopt;
}

}  // namespace wattbench
