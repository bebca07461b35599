#include "engine/run/live_bench.hpp"

namespace wattbench {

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
