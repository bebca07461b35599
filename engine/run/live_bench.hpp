#pragma once

#include "engine/recorder/recorder.hpp"
#include "engine/run/heard_bench.hpp"

namespace wattbench {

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
