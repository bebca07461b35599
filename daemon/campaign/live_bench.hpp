#pragma once

#include <deque>

#include "core/channel_choice.hpp"
#include "daemon/campaign/machine_probe.hpp"
#include "daemon/campaign/runner.hpp"
#include "daemon/recorder/recorder.hpp"

namespace wattbench {

/// The real clock, and one channel as the recorder hears it.
class LiveBench final : public Bench {
 public:
  LiveBench(Recorder& recorder, ChannelChoice channel, std::stop_token stop, bool watches_gpus = false);

  [[nodiscard]] Instant now() const override { return BootClock::now(); }
  void wait_until(Instant time) override;
  bool await_reading(Instant after, Instant deadline) override;
  std::vector<Reading> readings_since(Instant time) override;
  [[nodiscard]] std::optional<std::string> outage_since(Instant time) const override;
  void begin_watch() override { probe_.begin(); }
  Surroundings end_watch() override;

 private:
  struct Heard {
    Reading reading;
    std::optional<std::int64_t> counter;
  };

  void hear(const SourceStatus& source, const Frame& frame);

  Recorder& recorder_;
  ChannelChoice channel_;
  std::stop_token stop_;
  MachineProbe probe_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Heard> heard_;
  std::optional<double> mains_v_;
  Recorder::Subscription subscription_;
};

}  // namespace wattbench
