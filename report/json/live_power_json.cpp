#include "report/json/live_power_json.hpp"

#include <utility>

#include "base/text/json.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench {
namespace {

Json name_or_null(const std::string& name) { return name.empty() ? Json(nullptr) : Json(name); }

Json named_power_list(const std::vector<NamedPower>& rows) {
  Json list = Json::array();
  for (const NamedPower& row : rows) {
    list.push_back({{"name", name_or_null(row.name)}, {"watts", row.watts}});
  }
  return list;
}

Json process_power_list(const LivePower& power, Grouping grouping) {
  Json list = Json::array();
  for (const auto& [process, watts] : power.consumers) {
    Json& row = list.emplace_back(Json::value_t::object);
    // An object that grows copies its fields.
    row.get_ref<Json::object_t&>().reserve(4);
    row["pid"] = process.pid;
    row["name"] = process.name;
    row["watts"] = watts;
    if (grouping != Grouping::process) {
      row["group"] = name_or_null(process.group);
    }
  }
  return list;
}

}  // namespace

std::string live_power_line(const LivePower& power, const PowerModel& model, Grouping grouping) {
  Json components = Json::array();
  for (const ComponentPower& row : power.components) {
    components.push_back({{"component", row.component}, {"watts", row.watts}});
  }
  Json line{{"end_s", to_seconds(power.span.end.time_since_epoch() + utc_offset_now())},
            {"duration_s", to_seconds(power.span.length())},
            {"watts", power.watts},
            {"estimated", power.provenance.estimated},
            {"simulated", power.provenance.simulated},
            {"model_error", model.stated_error},
            {"beyond_seen", power.beyond_seen},
            {"source", power.meter ? Json(power.meter->source) : Json(nullptr)},
            {"channel", power.meter ? Json(power.meter->channel) : Json(nullptr)},
            {"by", name_of(grouping)}};
  line["components"] = std::move(components);
  line["rest"] = named_power_list(power.rest);
  line["entangled"] = Json::array();
  for (const EntangledProcesses& row : power.entangled) {
    line["entangled"].push_back({{"gpu", row.card}, {"pids", row.pids}, {"watts", row.watts}});
  }
  line["groups"] = grouping == Grouping::process ? Json::array() : named_power_list(power.groups);
  line["processes"] = process_power_list(power, grouping);
  return line.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace wattbench
