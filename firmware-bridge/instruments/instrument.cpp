#include "firmware-bridge/instruments/instrument.hpp"

#include <algorithm>
#include <map>

#include "base/text/text.hpp"

/// Declares and names the function NAME_instrument, so that a driver needs no header.
#define WATTBENCH_INSTRUMENT(name)                                                   \
  [](const InstrumentSettings& settings) {                                           \
    extern std::unique_ptr<Instrument> name##_instrument(const InstrumentSettings&); \
    return name##_instrument(settings);                                              \
  }

namespace wattbench {

std::unique_ptr<Instrument> make_instrument(const InstrumentSettings& settings) {
  const std::map<std::string, std::unique_ptr<Instrument> (*)(const InstrumentSettings&)> drivers{
      {"http", WATTBENCH_INSTRUMENT(any_json)},
      {"https", WATTBENCH_INSTRUMENT(any_json)},
      {"shelly", WATTBENCH_INSTRUMENT(shelly)},
      {"tasmota", WATTBENCH_INSTRUMENT(tasmota)},
      {"redfish", WATTBENCH_INSTRUMENT(redfish)},
      {"redfish+http", WATTBENCH_INSTRUMENT(redfish)},
      {"prometheus", WATTBENCH_INSTRUMENT(prometheus)},
      {"ipmi", WATTBENCH_INSTRUMENT(ipmi)},
      {"snmp", WATTBENCH_INSTRUMENT(snmp)},
      {"scpi", WATTBENCH_INSTRUMENT(scpi)},
      {"scpi+vxi11", WATTBENCH_INSTRUMENT(scpi)},
      {"modbus", WATTBENCH_INSTRUMENT(modbus)},
  };
  const auto driver = drivers.find(settings.url.scheme);
  if (driver == drivers.end()) {
    throw InputError("wattbench-meter has no driver for {}", quote(settings.url.scheme));
  }
  return driver->second(settings);
}

InstrumentAddress address_of(const SourceUrl& url, std::uint16_t default_port) {
  const std::size_t slash = std::min(url.target.find('/', 2), url.target.size());
  if (!url.target.starts_with("//") || slash == 2) {
    throw InputError("name the meter's host, as in {}://HOST", url.scheme);
  }
  const std::string authority = url.target.substr(2, slash - 2);
  const std::size_t at = authority.rfind('@');
  return {at == std::string::npos ? "" : authority.substr(0, at),
          parse_endpoint(authority.substr(at + 1), default_port), url.target.substr(slash)};
}

std::optional<std::string> device_of(const SourceUrl& url) {
  const std::string path = url.target.substr(url.target.starts_with("///") ? 2 : 0);
  return path.starts_with('/') && !path.starts_with("//") ? std::optional(path) : std::nullopt;
}

}  // namespace wattbench
