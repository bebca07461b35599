#include "daemon/api/messages/streams.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// A step of the wall clock while a line was on its way must not put its time in the future.
Instant past_instant_from(const Json& time_s) {
  return std::min(Instant(from_seconds(time_s) - utc_offset_now()), BootClock::now());
}

}  // namespace

std::string event_line(const Event& event) {
  if (const auto* queued = std::get_if<QueuedEvent>(&event)) {
    return to_text({{"event", "queued"}, {"campaign", queued->campaign}, {"ahead", queued->campaigns_ahead}});
  }
  if (const auto* notice = std::get_if<NoticeEvent>(&event)) {
    return to_text({{"event", "notice"}, {"message", notice->message}});
  }
  if (const auto* ended = std::get_if<EndedEvent>(&event)) {
    return to_text(
        {{"event", "ended"}, {"campaign", to_json(ended->campaign)}, {"bad_input", ended->was_bad_input}});
  }
  return to_text({{"event", "progress"}, {"progress", to_json(std::get<Progress>(event))}});
}

std::optional<Event> event_from(const Json& json) {
  const Json& kind = json.at("event");
  if (kind == "queued") {
    return QueuedEvent{json.at("campaign"), json.at("ahead")};
  }
  if (kind == "notice") {
    return NoticeEvent{json.at("message")};
  }
  if (kind == "ended") {
    return EndedEvent{campaign_from(json.at("campaign")), json.at("bad_input")};
  }
  return kind == "progress" ? std::optional<Event>(progress_from(json.at("progress"))) : std::nullopt;
}

double unix_s(Instant time) { return to_seconds(time.time_since_epoch() + utc_offset_now()); }

Json values_json(const std::vector<Sample>& samples) {
  Json values = Json::object();
  for (const Sample& sample : samples) {
    values[sample.key] = sample.value;
  }
  return values;
}

Json units_json(const std::vector<ChannelTraits>& channels) {
  Json units = Json::object();
  for (const ChannelTraits& channel : channels) {
    units[channel.key] = channel.unit;
  }
  return units;
}

std::vector<Sample> samples_from(const Json& values) {
  std::vector<Sample> samples;
  for (const auto& [key, value] : values.items()) {
    samples.push_back({key, value});
  }
  return samples;
}

Json to_json(const HeardFrame& heard) {
  return {{"source", heard.source},
          {"arrived_s", unix_s(heard.frame.arrived)},
          {"simulated", heard.frame.simulated},
          {"estimated", heard.frame.provenance().estimated},
          {"model_error", or_null(heard.frame.model_error)},
          {"beyond_seen", counters_beyond_seen(heard.frame.samples)},
          {"values", values_json(heard.frame.samples)},
          {"units", units_json(heard.channels)},
          {"counter", or_null(heard.frame.counter)},
          {"skipped", heard.skipped}};
}

Frame frame_from(const Json& heard) {
  Frame frame{.arrived = past_instant_from(heard.at("arrived_s")),
              .samples = samples_from(heard.at("values")),
              .simulated = heard.at("simulated")};
  if (!heard.at("counter").is_null()) {
    frame.counter = heard.at("counter").get<std::int64_t>();
  }
  if (heard.value("estimated", false)) {
    frame.model_error = heard.at("model_error").get<double>();
  }
  return frame;
}

std::string meter_news_line(const MeterNews& news) {
  if (const auto* gap = std::get_if<FollowedGap>(&news)) {
    return to_text({{"event", "gap"}, {"start_s", unix_s(gap->start)}});
  }
  if (const auto* refusal = std::get_if<NoMeterFollowed>(&news)) {
    return to_text({{"event", "no meter"}, {"reason", refusal->objection}});
  }
  const auto& [source, channel, reading, timing] = std::get<FollowedReading>(news);
  return to_text({{"event", "reading"},
                  {"source", source},
                  {"channel", channel},
                  {"arrived_s", unix_s(reading.reported)},
                  {"watts", reading.value},
                  {"simulated", reading.simulated},
                  {"period_s", to_seconds(timing.period)},
                  {"window_s", to_seconds(timing.window)},
                  {"lag_s", to_seconds(timing.lag)},
                  {"slack_s", to_seconds(timing.slack)},
                  {"reports_on_change", timing.on_change}});
}

MeterNews meter_news_from(const Json& json) {
  if (json.at("event") == "gap") {
    return FollowedGap{past_instant_from(json.at("start_s"))};
  }
  if (json.at("event") == "no meter") {
    return NoMeterFollowed{json.at("reason")};
  }
  return FollowedReading{json.at("source"),
                         json.at("channel"),
                         {past_instant_from(json.at("arrived_s")), json.at("watts"), json.at("simulated")},
                         timing_in(json)};
}

MeterTiming timing_in(const Json& line) {
  return {.period = from_seconds(line.at("period_s")),
          .window = from_seconds(line.at("window_s")),
          .lag = from_seconds(line.at("lag_s")),
          .slack = from_seconds(line.at("slack_s")),
          .on_change = line.at("reports_on_change")};
}

}  // namespace wattbench
