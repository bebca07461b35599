#include "firmware-bridge/decoders/mqtt/frame_topic.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// Thirty years of nanoseconds, which leaves room to add and subtract them.
constexpr std::uint64_t largest_count = 1'000'000'000'000'000'000;

std::int64_t count_at(const Json& json, const char* key) {
  const Json& value = json.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > largest_count) {
    throw Failure("{} is out of range", key);
  }
  return value.get<std::int64_t>();
}

Json bridged_channel_json(const ChannelTraits& channel) {
  Json json{{"unit", channel.unit},
            {"main", channel.is_main},
            {"scope", static_cast<int>(channel.info.scope)},
            {"covers", channel.covers},
            {"part_of", channel.part_of}};
  if (channel.accuracy) {
    json["accuracy"] = *channel.accuracy;
  }
  if (channel.window) {
    json["window_ns"] = channel.window->count();
  }
  return json;
}

ChannelTraits bridged_channel(const std::string& key, const Json& json) {
  ChannelTraits channel{.key = key,
                        .unit = printable(json.at("unit")),
                        .is_main = json.at("main"),
                        .covers = printable(json.at("covers")),
                        .part_of = json.at("part_of")};
  if (const std::int64_t scope = count_at(json, "scope"); scope < std::ssize(names_of(MeterScope{}))) {
    channel.info.scope = static_cast<MeterScope>(scope);
  }
  if (json.contains("accuracy")) {
    channel.accuracy = std::clamp(json.at("accuracy").get<double>(), 0.0, 1.0);
  }
  if (json.contains("window_ns")) {
    channel.window = Nanoseconds(count_at(json, "window_ns"));
  }
  return channel;
}

template <typename Reader>
auto decoded(std::string_view payload, Reader read) -> std::optional<decltype(read(Json{}))> {
  try {
    return read(parse_payload(payload));
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

std::string bridge_topic(std::string_view node_topic, std::string_view suffix) {
  return fmt::format("{}{}{}", bridge_prefix, node_topic, suffix);
}

std::string encode(const BridgeFrame& message) {
  Json json{{"boot_id", message.boot_id},
            {"seq", message.sequence},
            {"stamp_ns", message.frame.arrived.time_since_epoch().count()},
            {"sent_ns", message.sent.time_since_epoch().count()}};
  if (message.frame.odd_window) {
    json["window_ns"] = message.frame.odd_window->count();
  }
  json["values"] = Json::object();
  for (const Sample& sample : as_printed(message.frame)) {
    if (sample.left_out.empty()) {
      json["values"][sample.key] = sample.value;
    } else {
      json["left_out"][sample.key] = {{"value", sample.value}, {"reason", sample.left_out}};
    }
  }
  for (const ChannelTraits& channel : message.channels) {
    json["channels"][channel.key] = bridged_channel_json(channel);
  }
  return to_text(json);
}

std::string encode(const ResendRequest& request) {
  return to_text({{"boot_id", request.boot_id}, {"from", request.from}, {"until", request.until}});
}

std::optional<BridgeFrame> decode_bridge_frame(std::string_view payload) {
  return decoded(payload, [](const Json& json) {
    std::vector<Sample> printed;
    for (const auto& [key, value] : json.at("values").items()) {
      printed.push_back({key, value.get<double>()});
    }
    const Json left_out = json.value("left_out", Json::object());
    for (const auto& [key, entry] : left_out.items()) {
      if (!json.at("values").contains(key)) {
        printed.push_back({key, entry.at("value").get<double>(), entry.at("reason").get<std::string>()});
      }
    }
    BridgeFrame message{json.at("boot_id"), count_at(json, "seq"),
                        Instant(Nanoseconds(count_at(json, "sent_ns"))),
                        make_oem_frame(Instant(Nanoseconds(count_at(json, "stamp_ns"))), std::move(printed))};
    if (json.contains("window_ns")) {
      message.frame.odd_window = Nanoseconds(count_at(json, "window_ns"));
    }
    const Json channels = json.value("channels", Json::object());
    for (const auto& [key, entry] : channels.items()) {
      message.channels.push_back(bridged_channel(key, entry));
    }
    if (message.frame.arrived > message.sent) {
      throw Failure("it was sent before it was made");
    }
    return message;
  });
}

std::optional<ResendRequest> decode_resend_request(std::string_view payload) {
  return decoded(payload, [](const Json& json) {
    return ResendRequest{json.at("boot_id"), count_at(json, "from"), count_at(json, "until")};
  });
}

}  // namespace wattbench
