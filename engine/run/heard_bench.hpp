#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "domain/meter/channel_choice.hpp"
#include "engine/recorder/recorder.hpp"
#include "engine/run/runner.hpp"
#include "machine/machine_probe.hpp"

namespace wattbench {

/// A bench with the real clock. It follows one channel of the frames that are passed to `hear`.
class HeardBench : public Bench {
 public:
  /// `cards` are the PCI addresses of the GPUs whose state is noted with each phase.
  HeardBench(ChannelChoice channel, std::stop_token stop, const std::vector<std::string>& cards = {});

  /// Any thread may call this. Frames of other sources are ignored.
  void hear(const std::string& source, const Frame& frame);

  [[nodiscard]] Instant now() const override { return BootClock::now(); }
  void wait_until(Instant time) override;
  bool await_reading(Instant after, Instant deadline) override;
  std::vector<Reading> readings_since(Instant time) override;
  /// This bench is not told of outages, so it sees them only as silence.
  [[nodiscard]] std::optional<std::string> outage_since(Instant /*time*/) const override {
    return std::nullopt;
  }
  void begin_watch() override { probe_.begin(); }
  Surroundings end_watch() override;

 private:
  struct Heard {
    Reading reading;
    std::optional<std::int64_t> counter;
  };

  ChannelChoice channel_;
  std::stop_token stop_;
  MachineProbe probe_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Heard> heard_;
  std::optional<double> mains_v_;
};

/// A bench that follows one channel of this process's recorder.
class LiveBench final : public HeardBench {
 public:
  LiveBench(Recorder& recorder, const ChannelChoice& channel, std::stop_token stop,
            const std::vector<std::string>& cards = {});

  [[nodiscard]] std::optional<std::string> outage_since(Instant time) const override;

 private:
  Recorder& recorder_;
  std::string source_;
  Recorder::Subscription subscription_;
};

}  // namespace wattbench
