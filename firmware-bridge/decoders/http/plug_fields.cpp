#include "firmware-bridge/decoders/http/json_fields.hpp"

namespace wattbench {
namespace {

constexpr int most_outlets = 16;

/// Where a plug keeps the values of one outlet. Each is a JSON pointer.
struct OutletPointers {
  std::string power;
  std::string energy;
  double joules_per_unit = 0;
  /// The energy counter's resolution, in its own unit.
  double energy_step = 1;
  std::string voltage;
  std::string current;
};

/// A lone outlet gives all its values. Of several, each gives its power, and the user chooses among them.
JsonFields outlet_fields(const std::vector<OutletPointers>& outlets, const Json& status,
                         const std::string& path) {
  if (outlets.empty()) {
    throw MeterError("the device's status has no power", "check that this model measures power");
  }
  JsonFields fields;
  if (outlets.size() > 1) {
    for (const OutletPointers& outlet : outlets) {
      fields.push_back({{.key = fmt::format("power{}_w", fields.size())}, path, outlet.power});
    }
    return fields;
  }
  const OutletPointers& outlet = outlets.front();
  fields = {{{.key = polled_power_key, .is_main = true}, path, outlet.power},
            {{.key = polled_energy_key, .unit = "J", .step = outlet.energy_step * outlet.joules_per_unit},
             path,
             outlet.energy,
             outlet.joules_per_unit},
            {{.key = "voltage_v", .unit = "V"}, path, outlet.voltage},
            {{.key = "current_a", .unit = "A"}, path, outlet.current}};
  std::erase_if(fields, [&](const JsonField& field) {
    return !field.channel.is_main && !value_at(status, field.pointer).is_number();
  });
  return fields;
}

bool has_field(const Json& status, const std::string& pointer) {
  return status.contains(Json::json_pointer(pointer));
}

/// A plug counts watt-minutes, and an energy meter watt-hours.
std::vector<OutletPointers> first_generation_outlets(const Json& status) {
  const bool is_energy_meter = has_field(status, "/emeters/0/power");
  std::vector<OutletPointers> outlets;
  for (int index = 0; index < most_outlets; ++index) {
    const std::string meter = fmt::format("/{}/{}", is_energy_meter ? "emeters" : "meters", index);
    if (has_field(status, meter + "/power")) {
      outlets.push_back({meter + "/power", meter + "/total", is_energy_meter ? 3600.0 : 60.0,
                         is_energy_meter ? 0.1 : 1, meter + "/voltage", meter + "/current"});
    }
  }
  return outlets;
}

void add_component(const Json& status, const std::string& component, std::vector<OutletPointers>& outlets) {
  for (const char* power : {"/apower", "/act_power", "/total_act_power"}) {
    if (has_field(status, component + power)) {
      outlets.push_back({component + power, component + "/aenergy/total", 3600, 0.001, component + "/voltage",
                         component + "/current"});
    }
  }
}

JsonFields later_generation_fields(const FetchJson& fetch) {
  std::vector<OutletPointers> outlets;
  // The whole status shows every outlet. The others are the status of one component.
  for (const std::string path :
       {"/rpc/Shelly.GetStatus", "/rpc/Switch.GetStatus?id=0", "/rpc/PM1.GetStatus?id=0"}) {
    const Json status = fetch_if_there(fetch, path);
    add_component(status, "", outlets);
    for (const char* kind : {"switch", "pm1", "em1", "em", "cover", "light"}) {
      for (int index = 0; index < most_outlets; ++index) {
        add_component(status, fmt::format("/{}:{}", kind, index), outlets);
      }
    }
    if (!status.is_null()) {
      return outlet_fields(outlets, status, path);
    }
  }
  throw MeterError("the device has no status", "check that it is a Shelly");
}

}  // namespace

bool is_later_shelly(const Json& identity) {
  return value_at(identity, "/gen").is_number() && identity["gen"] >= 2;
}

JsonFields find_shelly_fields(const FetchJson& fetch, bool is_later_generation) {
  JsonFields fields;
  if (is_later_generation) {
    fields = later_generation_fields(fetch);
  } else {
    const Json status = fetch("/status");
    fields = outlet_fields(first_generation_outlets(status), status, "/status");
  }
  // A round first value must not make the energy counter seem the finer of the two.
  fields.front().channel.step = 0.1;
  return fields;
}

JsonFields find_tasmota_fields(const FetchJson& fetch, const std::string& status_path) {
  const Json status = fetch(status_path);
  const std::string energy = "/StatusSNS/ENERGY";
  std::vector<OutletPointers> outlets;
  for (int index = 0; index < most_outlets; ++index) {
    if (const std::string power = fmt::format("{}/Power/{}", energy, index); has_field(status, power)) {
      outlets.push_back({power});
    }
  }
  if (outlets.empty() && has_field(status, energy + "/Power")) {
    outlets.push_back(
        {energy + "/Power", energy + "/Total", 3.6e6, 0.001, energy + "/Voltage", energy + "/Current"});
  }
  return outlet_fields(outlets, status, status_path);
}

}  // namespace wattbench
