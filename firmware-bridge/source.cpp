#include "firmware-bridge/source.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "firmware-bridge/host/nvml_source.hpp"
#include "firmware-bridge/mqtt_source.hpp"
#include "firmware-bridge/serial_source.hpp"

namespace wattbench {
namespace {

struct Scheme {
  std::string_view name;
  std::string_view example;
  std::unique_ptr<Source> (*make)(const SourceUrl& url);
  /// "URL (description)" for each one that can be found by looking.
  std::vector<std::string> (*offers)();
};

constexpr std::array schemes{
    Scheme{"serial", "serial:/dev/ttyUSB0?baud=115200", make_serial_source, serial_offers},
    Scheme{"mqtt", "mqtt://HOST:1883/emon/NODE", make_mqtt_source, nullptr},
    Scheme{"nvml", "nvml:0", make_nvml_source, nvml_offers},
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
  const SourceUrl parts = parse_source_url(url);
  for (const Scheme& scheme : schemes) {
    if (scheme.name == parts.scheme) {
      return scheme.make(parts);
    }
  }
  throw InputError("{} is not a source; sources look like {}", quote(url), examples());
}

std::string advice_on_sources() {
  std::vector<std::string> offers;
  for (const Scheme& scheme : schemes) {
    for (std::string& offer : scheme.offers != nullptr ? scheme.offers() : std::vector<std::string>{}) {
      offers.push_back(std::move(offer));
    }
  }
  return fmt::format(
      "This machine offers {}. Sources look like {}. Without a meter, try `wattbench demo` or `wattbench "
      "simulate`.",
      offers.empty() ? "no serial port and no NVIDIA GPU" : join(offers), examples());
}

}  // namespace wattbench
