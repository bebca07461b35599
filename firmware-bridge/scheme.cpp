#include "firmware-bridge/scheme.hpp"

#include <algorithm>
#include <iterator>

#include "base/net/sockets.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/clamps.hpp"
#include "firmware-bridge/polled/instrument_source.hpp"
#include "firmware-bridge/serial/port_list.hpp"

/// Declares and calls the function NAME_scheme, so that a driver needs no header.
#define WATTBENCH_SCHEME(name)     \
  [] {                             \
    extern Scheme name##_scheme(); \
    return name##_scheme();        \
  }()

namespace wattbench {

// This is outside the unnamed namespace, because the functions that it declares are defined in other files.
static std::vector<Scheme> built_in_schemes() {
  std::vector<Scheme> schemes{
      WATTBENCH_SCHEME(serial),   // OpenEnergyMonitor boards and radio receivers
      WATTBENCH_SCHEME(mqtt),     // hubs, bridges and smart plugs
      WATTBENCH_SCHEME(mqtts),    // the same, over TLS
      WATTBENCH_SCHEME(nvml),     // NVIDIA GPUs
      WATTBENCH_SCHEME(rapl),     // Intel and AMD processors
      WATTBENCH_SCHEME(hwmon),    // the kernel's other power sensors
      WATTBENCH_SCHEME(battery),  // a laptop's discharge
      WATTBENCH_SCHEME(exec),     // any program that prints watts
      WATTBENCH_SCHEME(standard_input),
  };
  std::ranges::copy(instrument_schemes(), std::back_inserter(schemes));
  return schemes;
}

static std::vector<Scheme>& all_schemes() {
  static std::vector<Scheme> schemes = built_in_schemes();
  return schemes;
}

void add_scheme(const Scheme& scheme) { all_schemes().push_back(scheme); }

std::string with_absolute_file(const std::string& url, const std::filesystem::path& base) {
  const SourceUrl parts = split_source_url(url);
  if (!scheme_of(url).names_a_file || parts.target.empty()) {
    return url;
  }
  return fmt::format("{}:{}{}", parts.scheme,
                     std::filesystem::absolute(base / parts.target).lexically_normal().string(),
                     url.substr(std::min(url.find('?'), url.size())));
}

Scheme scheme_of(std::string_view url) {
  const std::vector<Scheme>& schemes = all_schemes();
  const auto found =
      std::ranges::find_if(schemes, [name = split_source_url(url).scheme](const Scheme& scheme) {
        return split_source_url(scheme.example).scheme == name;
      });
  return found == schemes.end() ? Scheme{} : *found;
}

SourceInfo source_info(std::string_view url) {
  const std::string target = split_source_url(url).target;
  const Scheme scheme = scheme_of(url);
  SourceInfo info{scheme.scope};
  // A sensor that is named after a GPU's driver measures that GPU.
  if (info.scope == MeterScope::part && is_compute_driver(target.substr(0, target.find_first_of(".@")))) {
    info.scope = MeterScope::gpu;
  }
  if (scheme.is_on_network && target.starts_with("//") && !target.starts_with("///")) {
    const std::string authority = target.substr(2, target.find('/', 2) - 2);
    info.is_shared = !parse_endpoint(authority.substr(authority.rfind('@') + 1), 0).is_loopback();
  }
  return info;
}

static std::unique_ptr<Source> source_with(const std::string& url, MeterAccess access) {
  SourceUrl parts = parse_source_url(url);
  parts.access = access;
  if (scheme_of(url).make == nullptr) {
    throw InputError("{} is not a source; sources look like {}", quote(url), source_examples());
  }
  return make_clamped_source(std::move(parts));
}

std::unique_ptr<Source> make_source(const std::string& url) {
  return source_with(url, MeterAccess::configure);
}

std::unique_ptr<Source> make_listening_source(const std::string& url) {
  return source_with(url, MeterAccess::listen_only);
}

std::string source_examples() {
  std::vector<std::string> examples;
  std::ranges::transform(all_schemes(), std::back_inserter(examples),
                         [](const Scheme& scheme) { return std::string(scheme.example); });
  return join(examples);
}

std::vector<SensorOffer> sensor_offers() {
  std::vector<SensorOffer> offers;
  for (const Scheme& scheme : all_schemes()) {
    if (scheme.offers != nullptr) {
      std::ranges::move(scheme.offers(), std::back_inserter(offers));
    }
  }
  return offers;
}

std::string advice_on_sources() {
  std::vector<std::string> offers;
  for (const PortEntry& port : candidate_ports()) {
    offers.push_back(fmt::format("{} ({})", port.url(), port.description));
  }
  for (const SensorOffer& sensor : sensor_offers()) {
    offers.push_back(fmt::format("{} ({})", sensor.url, sensor.description));
  }
  return fmt::format(
      "This machine offers {}. Sources look like {}. `wattbench doctor` tries them. Without a meter, try "
      "`wattbench demo` or `wattbench simulate`.",
      offers.empty() ? "no serial port and no built-in sensor" : join(offers), source_examples());
}

}  // namespace wattbench
