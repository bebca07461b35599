#include "tests/fuzz/polled_targets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/http/json_fields.hpp"
#include "firmware-bridge/decoders/http/prometheus_reply.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"
#include "firmware-bridge/decoders/polled/poller.hpp"
#include "firmware-bridge/decoders/polled/value_lines.hpp"

namespace wattbench::test {
namespace {

/// Checks what the recorder relies on.
struct PolledSink final : FrameSink {
  void accept(Frame frame) override {
    const auto is_sound = [&](const Sample& sample) {
      return std::isfinite(sample.value) &&
             std::ranges::count(frame.samples, sample.key, &Sample::key) == 1 &&
             poller.traits_of(sample.key, frame).key == sample.key;
    };
    if (frame.arrived <= last || !std::ranges::all_of(frame.samples, is_sound)) {
      throw std::logic_error("frames come in order, with each key once and finite values");
    }
    last = frame.arrived;
    ++frames;
  }

  Poller poller{PollOptions{}};
  Instant last;
  std::size_t frames = 0;
};

/// Returns how many values came out, which is none after a clear refusal.
template <typename Read>
std::size_t unless_refused(Read read) {
  try {
    return read();
  } catch (const Failure&) {
    return 0;
  }
}

}  // namespace

std::size_t fuzz_value_lines(std::string_view bytes) {
  PolledSink sink;
  MeterDescription description{.assumed_refresh = bytes.size() % 2 * 1s};
  Instant now;
  for (const std::string& line : split(bytes, '\n')) {
    now += 10ms + line.size() * 20ms;
    unless_refused([&] {
      Measurement measurement;
      for (const auto& [key, unit, value] : parse_value_line(line)) {
        if (std::ranges::count(description.channels, key, &PolledChannel::key) == 0) {
          description.channels.push_back({key, unit});
        }
        measurement.samples.push_back({key, value});
      }
      sink.poller.describe(description);
      sink.poller.add({now - 5ms, now}, {measurement}, sink);
      return parse_value_line(line, {"/watts", "/gpu/0"}).size();
    });
  }
  return sink.frames;
}

std::size_t fuzz_json_meters(std::string_view bytes) {
  std::map<std::string, std::string> documents;
  for (const std::string& line : split(bytes, '\n')) {
    documents[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
  }
  const FetchJson fetch = [&](const std::string& path) {
    if (!path.starts_with('/')) {
      throw std::logic_error("only paths on the meter's own host are fetched");
    }
    Json document = parse_payload(documents[path]);
    if (document.is_discarded()) {
      throw NotFound("nothing there");
    }
    return document;
  };
  const auto count = [&](const std::function<JsonFields()>& find) {
    return unless_refused([&] { return read_fields(find(), fetch).samples.size(); });
  };
  return count([&] { return find_shelly_fields(fetch, is_later_shelly(fetch_if_there(fetch, "/shelly"))); }) +
         count([&] { return find_shelly_fields(fetch, true); }) +
         count([&] { return find_tasmota_fields(fetch, "/cm"); }) +
         count([&] { return find_redfish_fields(fetch, ""); });
}

std::size_t fuzz_prometheus(std::string_view bytes) {
  std::size_t series = 0;
  for (const std::string& line : split(bytes, '\n')) {
    series += unless_refused([&] { return parse_prometheus_reply(parse_payload(line)).size(); });
  }
  return series;
}

}  // namespace wattbench::test
