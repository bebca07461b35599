#include "firmware-bridge/decoders/mqtt/mqtt_decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"
#include "firmware-bridge/decoders/plugs/plugs.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// The messages that piled up during a stall have all been delivered this long after it.
constexpr Nanoseconds backlog_delivery = 500ms;
/// emonHub publishes a line 0.2 to 0.4 s after the board has printed it.
constexpr Nanoseconds longest_hub_lag = 400ms;
/// The values that EmonESP publishes about itself.
constexpr std::array<std::string_view, 4> housekeeping_keys{"freeram", "srssi", "psent", "psuccess"};

std::optional<int> node_number(std::string_view level) {
  const bool is_number =
      !level.empty() && level.size() <= 4 && level.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number ? std::optional(std::stoi(std::string(level))) : std::nullopt;
}

bool is_at_or_under(std::string_view topic, const std::string& parent) {
  return topic == parent || topic.starts_with(parent + "/");
}

Frame frame_by_pointers(const std::vector<std::string>& pointers, const Json& json, Instant arrived) {
  Frame frame{.arrived = arrived};
  for (const std::string& pointer : pointers) {
    const std::string key = key_of_pointer(pointer);
    if (const auto value = number_at(json, Json::json_pointer(pointer)); value && !frame.value(key)) {
      frame.samples.push_back({key, *value});
    }
  }
  if (frame.samples.empty()) {
    throw Failure("a payload with no number at {}", join(pointers, " or "));
  }
  return frame;
}

Frame frame_of_hub_json(const Json& json, Instant arrived) {
  std::vector<Sample> printed;
  for (const auto& [key, value] : json.items()) {
    if (value.is_number()) {
      printed.push_back({key, value.get<double>()});
    } else if (!value.is_null()) {
      throw Failure("JSON of no known meter, whose watts need ?pointer=/PATH/TO/FIELD");
    }
  }
  if (std::ranges::all_of(
          printed, [](const Sample& sample) { return sample.key == "time" || sample.key == "rssi"; })) {
    throw Failure("JSON without values, as emonHub sends for a node whose fields have no names");
  }
  return make_oem_frame(arrived, std::move(printed));
}

}  // namespace

SettingReaders MqttFormat::readers(Setting& options) {
  tables.take_options(options);
  const auto read_pointer = [this](const Setting& value) { pointers.push_back(checked_pointer(value)); };
  const auto read_reports = [this](const Setting& value) {
    if (value.text() != "on-change" && value.text() != "periodic") {
      value.refuse("write on-change or periodic");
    }
    on_change = value.text() == "on-change";
  };
  return {{"pointer", read_pointer}, {"reports", read_reports}};
}

void MqttDecoder::add(std::string_view topic, std::string_view payload, Instant arrived) {
  try {
    if (payload.size() > limits::mqtt_payload_bytes) {
      throw PastLimit("a payload larger than the limit of 64 KiB");
    }
    decode(topic, trim(payload), arrived);
  } catch (const Misfit& misfit) {
    sink_.advise(misfit.what());
    sink_.reject(misfit.what());
  } catch (const PastLimit& reason) {
    sink_.reject_past_limit(reason.what());
  } catch (const Failure& reason) {
    sink_.reject(reason.what());
  }
}

void MqttDecoder::decode(std::string_view topic, std::string_view payload, Instant arrived) {
  if (topic.starts_with(bridge_prefix) && (topic.ends_with(frame_suffix) || topic.ends_with(resend_suffix))) {
    decode_bridged(topic.substr(bridge_prefix.size()), payload, arrived);
    return;
  }
  const Json json = payload.starts_with('{') || payload.starts_with('[') ? parse_payload(payload) : Json();
  const std::vector<std::string> levels = split(topic, '/');
  if (const auto notice = parse_offline_notice(levels, payload, json)) {
    lose(*notice, arrived);
    return;
  }
  // A topic outside the source's own is read only for wills.
  if (!format_.topic.empty() && !is_at_or_under(topic, format_.topic)) {
    return;
  }
  if (!format_.pointers.empty()) {
    Frame frame = frame_by_pointers(format_.pointers, json, arrived);
    node_at(topic).add_frame(MqttMode::pointer, std::move(frame));
    return;
  }
  if (auto plug = parse_plug_message(levels, payload, json)) {
    if (!plug->samples.empty()) {
      MqttNode& node = node_at(plug->device);
      node.add_plug_message(std::move(*plug), format_.on_change, arrived);
    } else if (const auto known = nodes_.find(name_in(plug->device));
               plug->lacks_power && known != nodes_.end()) {
      known->second.lose("the plug's power sensor has no value", arrived);
    }
  } else if (json.is_object()) {
    Frame frame = frame_of_hub_json(json, arrived);
    node_at(topic).add_frame(MqttMode::json, std::move(frame));
  } else if (levels.size() > 2 && levels[levels.size() - 3] == "rx") {
    decode_values(levels, payload, arrived);
  } else if (!to_number(payload) && !is_missing_value(payload)) {
    throw Failure("a payload that is not a number");
  } else if (std::ranges::count(housekeeping_keys, levels.back()) == 0) {
    node_at(topic.substr(0, topic.rfind('/'))).add_key(levels.back(), payload, arrived);
  }
}

void MqttDecoder::decode_bridged(std::string_view topic, std::string_view payload, Instant arrived) {
  if (topic.ends_with(frame_suffix)) {
    const auto message = decode_bridge_frame(payload);
    if (!message) {
      throw Failure("a damaged frame from a bridge");
    }
    node_at(topic.substr(0, topic.size() - frame_suffix.size())).add_bridged(*message, arrived);
  }
}

void MqttDecoder::decode_values(const std::vector<std::string>& levels, std::string_view payload,
                                Instant arrived) {
  // Old hubs sent the signal strength on a topic of its own.
  if (levels.back() != "values") {
    return;
  }
  std::vector<std::optional<double>> values;
  for (const std::string& text : split(payload, ',')) {
    if (!values.emplace_back(to_number(text)) && !is_missing_value(text)) {
      throw Failure("a list of values that are not all numbers");
    }
    if (values.size() > limits::channels_per_source) {
      throw PastLimit("a list of values longer than the limit of 256");
    }
  }
  const int node = node_number(levels[levels.size() - 2]).value_or(-1);
  std::vector<Sample> samples = format_.tables.name_published(node, values);
  node_at(join({levels.begin(), levels.end() - 1}, "/"))
      .add_frame(MqttMode::values, make_oem_frame(arrived, std::move(samples)));
}

void MqttDecoder::lose(const OfflineNotice& notice, Instant arrived) {
  for (auto& [name, node] : nodes_) {
    const std::string topic = format_.topic + (format_.topic.empty() || name.empty() ? "" : "/") + name;
    // A source may name a topic below the device's, as with a pointer.
    if (!is_at_or_under(topic, notice.device)) {
      continue;
    }
    if (notice.is_gateway && node.plug()) {
      node.plug()->expect_cache();
    }
    node.lose(notice.is_gateway ? "Zigbee2MQTT went offline" : "the meter went offline", arrived);
  }
}

bool MqttDecoder::has_plugs() const {
  return std::ranges::any_of(nodes_, [](const auto& entry) { return entry.second.plug().has_value(); });
}

void MqttDecoder::note_stall(TimeSpan stall) {
  for (auto& [name, node] : nodes_) {
    if (node.plug()) {
      node.lose("the recorder was held up, so the plug's messages cannot be dated", stall.start);
      node.plug()->distrust_until(stall.end + backlog_delivery);
    }
  }
}

std::string_view MqttDecoder::name_in(std::string_view topic) const {
  const std::size_t base = format_.topic.empty() ? 0 : format_.topic.size() + 1;
  return topic.substr(std::min(base, topic.size()));
}

MqttNode& MqttDecoder::node_at(std::string_view topic) {
  const std::string_view name = name_in(topic);
  if (const auto known = nodes_.find(name); known != nodes_.end()) {
    return known->second;
  }
  if (nodes_.size() == limits::nodes_per_source) {
    throw PastLimit("a meter past the limit of 64 for a source");
  }
  const auto ask = [this, resend = bridge_topic(topic, resend_suffix)](const ResendRequest& request) {
    publish_(resend, encode(request));
  };
  return nodes_
      .try_emplace(std::string(name), std::string(name), node_number(topic.substr(topic.rfind('/') + 1)),
                   sink_, ask)
      .first->second;
}

std::optional<Instant> MqttDecoder::deadline() const {
  std::optional<Instant> first;
  for (const auto& [name, node] : nodes_) {
    if (const auto due = node.deadline()) {
      first = std::min(first.value_or(*due), *due);
    }
  }
  return first;
}

void MqttDecoder::expire(Instant now) {
  for (auto& [name, node] : nodes_) {
    node.expire(now);
  }
}

void MqttDecoder::close_bursts() {
  for (auto& [name, node] : nodes_) {
    node.close_burst();
  }
}

void MqttDecoder::flush() {
  for (auto& [name, node] : nodes_) {
    node.flush();
  }
}

ChannelTraits MqttDecoder::traits_of(const std::string& key, const Frame& frame) const {
  const MqttNode& node = nodes_.at(frame.node);
  const std::vector<ChannelTraits>& described = node.bridged_channels();
  if (const auto own = std::ranges::find(described, key, &ChannelTraits::key); own != described.end()) {
    return *own;
  }
  const MqttMode mode = node.mode();
  ChannelTraits traits = oem_traits(key, frame);
  if (mode == MqttMode::plug) {
    traits = {.key = key, .unit = std::string(node.plug()->unit_of(key))};
    // A three-phase meter's W is the total of its phases, W_a to W_c.
    traits.is_main = key == "W" && (frame.value("W_a") || frame.value("W_b") || frame.value("W_c"));
    if (key.starts_with("W_")) {
      traits.part_of = {"W"};
    }
  } else if (mode == MqttMode::pointer) {
    traits = {.key = key, .unit = key == "node" ? "" : "W"};
  } else if (mode != MqttMode::bridge && traits.unit == "W" && !frame.simulated) {
    traits.slack += longest_hub_lag;
  }
  if (format_.on_change.value_or(mode == MqttMode::plug && node.plug()->make() != PlugMake::esphome)) {
    traits.on_change = true;
    traits.window = plug_window;
  }
  return traits;
}

}  // namespace wattbench
