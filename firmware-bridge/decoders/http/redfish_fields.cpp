#include <algorithm>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/http/json_fields.hpp"

namespace wattbench {
namespace {

/// A BMC may take a second for each request, so only this many members of a collection are fetched.
constexpr std::size_t most_redfish_members = 32;

/// Only a path is followed, so that no link can lead to another host.
std::string redfish_path(const Json& json, const std::string& pointer) {
  const std::string path = string_at(json, pointer);
  return path.starts_with('/') ? path.substr(0, path.find('#')) : "";
}

std::string redfish_link(const Json& resource, const std::string& name) {
  return redfish_path(resource, "/" + name + "/@odata.id");
}

std::vector<std::string> redfish_members(const Json& collection) {
  std::vector<std::string> paths;
  for (const Json& member : value_at(collection, "/Members")) {
    paths.push_back(redfish_path(member, "/@odata.id"));
  }
  std::erase(paths, "");
  return paths;
}

std::string redfish_id(std::string path) {
  path.erase(path.find_last_not_of('/') + 1);
  return path.substr(path.rfind('/') + 1);
}

bool mentions_any(const std::string& text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [lower = to_lower(text)](std::string_view word) {
    return lower.find(word) != std::string::npos;
  });
}

/// A machine that runs draws power, so a BMC that gives zero has no sensor there.
JsonFields total_at(const Json& resource, const std::string& path, const std::string& pointer) {
  const Json& watts = value_at(resource, pointer);
  if (!watts.is_number() || watts <= 0) {
    return {};
  }
  return {{{.key = polled_power_key, .is_main = true}, path, pointer, 1, true}};
}

JsonFields from_environment(const FetchJson& fetch, const Json& chassis) {
  const std::string path = redfish_link(chassis, "EnvironmentMetrics");
  const Json metrics = fetch_if_there(fetch, path);
  JsonFields fields = total_at(metrics, path, "/PowerWatts/Reading");
  if (fields.empty()) {
    const std::string sensor = redfish_path(metrics, "/PowerWatts/DataSourceUri");
    return total_at(fetch_if_there(fetch, sensor), sensor, "/Reading");
  }
  if (value_at(metrics, "/EnergyJoules/Reading").is_number()) {
    fields.push_back({{.key = polled_energy_key, .unit = "J"}, path, "/EnergyJoules/Reading"});
  } else if (const Json& energy_kwh = value_at(metrics, "/EnergykWh/Reading"); energy_kwh.is_number()) {
    constexpr double joules_per_kwh = 3.6e6;
    fields.push_back({{.key = polled_energy_key,
                       .unit = "J",
                       .step = decimal_step(energy_kwh.get<double>()) * joules_per_kwh},
                      path,
                      "/EnergykWh/Reading",
                      joules_per_kwh});
  }
  return fields;
}

/// This resource is deprecated, but it is all that older BMCs have. Its supplies' own watts are not used,
/// because some BMCs give a rating there.
JsonFields from_power_control(const FetchJson& fetch, const Json& chassis) {
  const std::string path = redfish_link(chassis, "Power");
  return total_at(fetch_if_there(fetch, path), path, "/PowerControl/0/PowerConsumedWatts");
}

bool is_total_power_sensor(const Json& sensor, const std::string& id) {
  const std::string name = id + " " + string_at(sensor, "/Name");
  const std::string context = string_at(sensor, "/PhysicalContext");
  const bool is_power =
      string_at(sensor, "/ReadingType") == "Power" || string_at(sensor, "/ReadingUnits") == "W";
  const bool is_named_so =
      (context.empty() || context == "SystemBoard") && mentions_any(name, {"total", "system", "consum"});
  return is_power && (context == "Chassis" || is_named_so) &&
         !mentions_any(name, {"cpu", "gpu", "fan", "mem", "dimm", "psu", "limit", "peak"});
}

JsonFields from_sensors(const FetchJson& fetch, const Json& chassis) {
  std::vector<std::string> paths = redfish_members(fetch_if_there(fetch, redfish_link(chassis, "Sensors")));
  std::ranges::stable_partition(
      paths, [](const std::string& path) { return mentions_any(redfish_id(path), {"power", "pwr"}); });
  paths.resize(std::min(paths.size(), most_redfish_members));
  for (const std::string& path : paths) {
    if (const Json sensor = fetch_if_there(fetch, path); is_total_power_sensor(sensor, redfish_id(path))) {
      return total_at(sensor, path, "/Reading");
    }
  }
  return {};
}

/// The sum is the machine's power only if every supply that is present is in it.
JsonFields from_supplies(const FetchJson& fetch, const Json& chassis) {
  const Json subsystem = fetch_if_there(fetch, redfish_link(chassis, "PowerSubsystem"));
  const auto supplies = redfish_members(fetch_if_there(fetch, redfish_link(subsystem, "PowerSupplies")));
  if (supplies.size() > most_redfish_members) {
    return {};
  }
  JsonFields fields;
  for (const std::string& path : supplies) {
    const Json supply = fetch_if_there(fetch, path);
    if (string_at(supply, "/Status/State") == "Absent") {
      continue;
    }
    const std::string metrics = redfish_link(supply, "Metrics");
    if (!value_at(fetch_if_there(fetch, metrics), "/InputPowerWatts/Reading").is_number()) {
      return {};
    }
    fields.push_back({{.key = fmt::format("supply{}_w", fields.size() + 1),
                       .covers = "the input of one power supply, as it measures itself",
                       .part_of = {polled_power_key}},
                      metrics,
                      "/InputPowerWatts/Reading"});
  }
  if (!fields.empty()) {
    fields.push_back({.channel = {.key = polled_power_key, .is_main = true}, .is_zero_missing = true});
  }
  return fields;
}

struct RedfishChassis {
  std::string id;
  Json resource;
};

JsonFields fields_of_chassis(const FetchJson& fetch, const Json& chassis) {
  for (const auto find : {from_environment, from_power_control, from_sensors, from_supplies}) {
    if (JsonFields fields = find(fetch, chassis); !fields.empty()) {
      return fields;
    }
  }
  return {};
}

JsonFields fields_of_only_chassis(const FetchJson& fetch, const std::vector<RedfishChassis>& all) {
  JsonFields found;
  std::vector<std::string> ids;
  for (const auto& [id, resource] : all) {
    if (JsonFields fields = fields_of_chassis(fetch, resource); !fields.empty()) {
      found = std::move(fields);
      ids.push_back(id);
    }
  }
  if (ids.size() > 1) {
    throw MeterError("several chassis report power: " + printable(join(ids)),
                     "choose this machine's with the option chassis=ID");
  }
  return found;
}

}  // namespace

JsonFields find_redfish_fields(const FetchJson& fetch, const std::string& chassis) {
  std::vector<std::string> ids;
  // A backplane or a GPU is a chassis too, so those that hold a computer are told apart.
  std::vector<RedfishChassis> computers;
  std::vector<RedfishChassis> others;
  for (const std::string& path : redfish_members(fetch("/redfish/v1/Chassis"))) {
    ids.push_back(redfish_id(path));
    if ((chassis.empty() || ids.back() == chassis) &&
        computers.size() + others.size() < 2 * most_redfish_members) {
      Json resource = fetch_if_there(fetch, path);
      (value_at(resource, "/Links/ComputerSystems").empty() ? others : computers)
          .push_back({ids.back(), std::move(resource)});
    }
  }
  if (computers.empty() && others.empty()) {
    throw MeterError(
        chassis.empty() ? "the BMC lists no chassis" : "the BMC has no chassis " + quote(chassis),
        ids.empty() ? "wait until it has started" : fmt::format("it has {:.300}", printable(join(ids))));
  }
  JsonFields fields = fields_of_only_chassis(fetch, computers);
  // Beside a computer that reports nothing, another chassis is a part of it, or holds other computers too.
  if (computers.empty()) {
    fields = fields_of_only_chassis(fetch, others);
  }
  if (fields.empty()) {
    throw MeterError(
        fmt::format("the BMC reports no power for this computer's chassis; it has {:.300}",
                    printable(join(ids))),
        "check that its power supplies have sensors, or choose another with the option chassis=ID");
  }
  return fields;
}

}  // namespace wattbench
