#include "daemon/api/messages/status.hpp"

#include "daemon/api/messages/status_json.hpp"
#include "report/json/results_json.hpp"

namespace wattbench {
namespace {

template <typename Value>
Json json_or_null(const std::optional<Value>& value) {
  return value ? to_json(*value) : Json(nullptr);
}

template <typename Value>
Json json_list(const std::vector<Value>& values) {
  Json list = Json::array();
  for (const Value& value : values) {
    list.push_back(to_json(value));
  }
  return list;
}

}  // namespace

Json to_json(const Progress& progress) {
  return {{"block", progress.block},
          {"blocks", progress.blocks},
          {"condition", progress.condition},
          {"phases", progress.phases},
          {"phases_done", progress.phases_done},
          {"time_left_s", to_seconds(progress.time_left)}};
}

Progress progress_from(const Json& json) {
  return {json.at("block"),       json.at("blocks"), json.at("condition"),
          json.at("phases_done"), json.at("phases"), from_seconds(json.at("time_left_s"))};
}

std::string notice_event(const std::string& message) {
  return to_text({{"event", "notice"}, {"message", message}});
}

std::string progress_event(const Progress& progress) {
  return to_text({{"event", "progress"}, {"progress", to_json(progress)}});
}

std::map<std::string, Endpoint> peers_from(const Json& status) {
  std::map<std::string, Endpoint> peers;
  const Json addresses = status.value("peers", Json::object());
  for (const auto& [name, address] : addresses.items()) {
    peers[name] = parse_endpoint(address.get<std::string>(), 0);
  }
  return peers;
}

Json to_json(const Status& status) {
  Json peers = Json::object();
  for (const auto& [name, peer] : status.peers) {
    peers[name] = peer.text();
  }
  return {{"service", status.is_service},
          {"version", WATTBENCH_VERSION},
          {"database", status.database},
          {"channel", status.channel},
          {"peers", peers},
          {"sources", json_list(status.sources)},
          {"running", json_or_null(status.running)},
          {"progress", json_or_null(status.progress)},
          {"queued", json_list(status.queued)},
          {"latest", json_or_null(status.latest)},
          {"warnings", status.warnings}};
}

}  // namespace wattbench
