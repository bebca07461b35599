#include "firmware-bridge/source.hpp"

#include <algorithm>
#include <array>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/clamps.hpp"
#include "firmware-bridge/mqtt/mqtt_source.hpp"
#include "firmware-bridge/polled/battery_source.hpp"
#include "firmware-bridge/polled/hwmon_source.hpp"
#include "firmware-bridge/polled/nvml_source.hpp"
#include "firmware-bridge/polled/rapl_source.hpp"
#include "firmware-bridge/serial/port_list.hpp"
#include "firmware-bridge/serial/serial_source.hpp"

namespace wattbench {
namespace {

struct Scheme {
  std::string_view name;
  std::string_view example;
  SourceFactory make;
  std::vector<SensorOffer> (*offers)();
};

constexpr std::array schemes{
    Scheme{"serial", "serial:auto, serial:/dev/ttyUSB0", make_serial_source, nullptr},
    Scheme{"mqtt", "mqtt://HOST:1883/emon/NODE", make_mqtt_source, nullptr},
    Scheme{"mqtts", "mqtts://HOST:8883/emon/NODE", make_mqtt_source, nullptr},
    Scheme{"nvml", "nvml:0", make_nvml_source, nvml_offers},
    Scheme{"rapl", "rapl:", make_rapl_source, rapl_offers},
    Scheme{"hwmon", "hwmon:NAME", make_hwmon_source, hwmon_offers},
    Scheme{"battery", "battery:", make_battery_source, battery_offers},
};

std::string examples() {
  std::vector<std::string> forms;
  forms.reserve(schemes.size());
  for (const Scheme& scheme : schemes) {
    forms.emplace_back(scheme.example);
  }
  return join(forms);
}

}  // namespace

std::unique_ptr<Source> make_source(const std::string& url) {
  SourceUrl parts = parse_source_url(url);
  const auto* scheme = std::ranges::find(schemes, parts.scheme, &Scheme::name);
  if (scheme == schemes.end()) {
    throw InputError("{} is not a source; sources look like {}", quote(url), examples());
  }
  return make_clamped_source(std::move(parts), scheme->make);
}

std::vector<SensorOffer> sensor_offers() {
  std::vector<SensorOffer> offers;
  for (const Scheme& scheme : schemes) {
    if (scheme.offers != nullptr) {
      std::ranges::move(scheme.offers(), std::back_inserter(offers));
    }
  }
  return offers;
}

std::string advice_on_sources() {
  std::vector<std::string> offers;
  for (const PortEntry& port : candidate_ports()) {
    offers.push_back(fmt::format("serial:{} ({})", port.path, port.description));
  }
  for (const SensorOffer& sensor : sensor_offers()) {
    offers.push_back(fmt::format("{} ({})", sensor.url, sensor.description));
  }
  return fmt::format(
      "This machine offers {}. Sources look like {}. `wattbench doctor` tries them. Without a meter, try "
      "`wattbench demo` or `wattbench simulate`.",
      offers.empty() ? "no serial port and no built-in sensor" : join(offers), examples());
}

}  // namespace wattbench
