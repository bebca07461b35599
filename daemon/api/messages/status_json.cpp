#include "daemon/api/messages/status_json.hpp"

#include <algorithm>

namespace wattbench {
namespace {

double unix_s(Instant time) { return to_seconds(time.time_since_epoch() + utc_offset_now()); }

Json values_of(const Frame& frame) {
  Json values = Json::object();
  for (const Sample& sample : frame.samples) {
    values[sample.key] = sample.value;
  }
  return values;
}

Json units_of(const std::vector<ChannelTraits>& channels) {
  Json units = Json::object();
  for (const ChannelTraits& channel : channels) {
    units[channel.key] = channel.unit;
  }
  return units;
}

}  // namespace

Json to_json(const SourceStatus& source) {
  const bool is_live = source.is_live();
  const char* otherwise = source.in_gap() ? "gap" : "waiting";
  return {{"source", source.url},
          {"state", is_live ? "recording" : otherwise},
          {"gap_reason", source.in_gap() ? Json(source.last_gap->reason) : Json(nullptr)},
          {"simulated", source.latest && source.latest->simulated},
          {"period_s", source.period ? Json(to_seconds(*source.period)) : Json(nullptr)},
          {"frames", source.frames},
          {"rejected", source.rejected},
          {"missed", source.missed},
          {"restarts", source.restarts},
          {"gaps", source.gaps},
          {"arrived_s", source.latest ? Json(unix_s(source.latest->arrived)) : Json(nullptr)},
          {"values", is_live ? values_of(*source.latest) : Json::object()},
          {"units", units_of(source.channels)}};
}

Json to_json(const HeardFrame& heard) {
  return {{"source", heard.source},
          {"arrived_s", unix_s(heard.frame.arrived)},
          {"simulated", heard.frame.simulated},
          {"values", values_of(heard.frame)},
          {"units", units_of(heard.channels)},
          {"counter", or_null(heard.frame.counter)},
          {"skipped", heard.skipped}};
}

Frame frame_from(const Json& heard) {
  // A step of the wall clock while the frame was on its way must not put it in the future.
  const Instant arrived(from_seconds(heard.at("arrived_s")) - utc_offset_now());
  Frame frame{.arrived = std::min(arrived, BootClock::now()), .simulated = heard.at("simulated")};
  for (const auto& [key, value] : heard.at("values").items()) {
    frame.samples.push_back({key, value});
  }
  if (!heard.at("counter").is_null()) {
    frame.counter = heard.at("counter").get<std::int64_t>();
  }
  return frame;
}

}  // namespace wattbench
