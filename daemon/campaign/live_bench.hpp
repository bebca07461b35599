#pragma once

#include <deque>

#include "core/channel_choice.hpp"
#include "daemon/campaign/runner.hpp"
#include "daemon/recorder/recorder.hpp"

namespace wattbench {

/// The real clock, and one channel as the recorder hears it.
class LiveBench final : public Bench {
 public:
  LiveBench(Recorder& recorder, ChannelChoice channel, std::stop_token stop);

  [[nodiscard]] Instant now() const override { return BootClock::now(); }
  void wait_until(Instant time) override;
  bool await_reading(Instant after, Instant deadline) override;
  std::vector<Reading> readings_since(Instant time) override;
  [[nodiscard]] std::optional<std::string> outage_since(Instant time) const override;

 private:
  struct Heard {
    Reading reading;
    std::optional<std::int64_t> counter;
  };

  void hear(const SourceStatus& source, const Frame& frame);

  Recorder& recorder_;
  ChannelChoice channel_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Heard> heard_;
  Recorder::Subscription subscription_;
};

}  // namespace wattbench
