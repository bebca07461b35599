#include <algorithm>
#include <map>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/polled/energy_meter.hpp"
#include "firmware-bridge/polled/polled_source.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// A counter gives exact means at any rate, so the period only has to fit several readings into a short
/// phase.
constexpr Nanoseconds period = 250ms;
constexpr const char* total_key = "total";
constexpr const char* platform_key = "psys";

/// AMD's processors use the same names. The zones called intel-rapl-mmio are the packages again.
std::vector<fs::path> zones() {
  std::vector<fs::path> found = devices_of("powercap");
  std::erase_if(found,
                [](const fs::path& zone) { return !zone.filename().string().starts_with("intel-rapl:"); });
  return found;
}

/// The kernel's number for the processor's maker, in hexadecimal. Empty where /sys does not show it.
std::string vendor_code() {
  constexpr std::string_view prefix = "cpu:type:x86,ven";
  const std::string alias = attribute_text(sysfs_root() / "devices/system/cpu/modalias");
  return alias.starts_with(prefix) ? alias.substr(prefix.size(), 4) : "";
}

/// Hygon's processors are AMD's design.
bool is_amd() { return vendor_code() == "0002" || vendor_code() == "0009"; }

/// Intel's dies each have a counter. AMD's share their package's, which some kernels list once for each die.
bool share_counter(const fs::path& die, const fs::path& other_die) {
  if (!vendor_code().empty()) {
    return is_amd();
  }
  constexpr Nanoseconds pause = 30ms;
  const auto before_uj = attribute_number(die / "energy_uj");
  try_sleep_for(pause, {});
  const auto other_uj = attribute_number(other_die / "energy_uj");
  try_sleep_for(pause, {});
  return before_uj <= other_uj && other_uj <= attribute_number(die / "energy_uj");
}

/// The name of each top-level zone, without the zones that only repeat another die's counter.
std::map<fs::path, std::string> top_zone_names(const std::vector<fs::path>& found) {
  std::map<fs::path, std::string> names;
  std::map<std::string, fs::path> first_dies;
  for (const fs::path& zone : found) {
    if (std::ranges::count(zone.filename().string(), ':') > 1) {
      continue;
    }
    const std::string name = attribute_text(zone / "name");
    const std::string package = name.substr(0, name.find("-die-"));
    const auto [first, is_first] = first_dies.try_emplace(package, zone);
    if (!is_first && package != name && share_counter(first->second, zone)) {
      names[first->second] = package;
    } else {
      names[zone] = name;
    }
  }
  return names;
}

struct Domain {
  ChannelTraits traits;
  /// Packages count toward the total. So does memory, which is not part of the package that it is listed
  /// under.
  bool is_in_total = false;
  EnergyMeter meter;
};

/// The zone intel-rapl:1:0 lies in intel-rapl:1, and that zone lies in itself.
fs::path top_zone_of(const fs::path& zone) {
  const std::vector<std::string> parts = split(zone.filename().string(), ':');
  return zone.parent_path() / (parts[0] + ":" + parts[1]);
}

/// A folder's number is only the order in which the kernel found the zone, so keys come from `top_name`.
Domain domain_of(const fs::path& zone, const std::string& top_name) {
  constexpr std::string_view package = "package";
  const bool is_top = zone == top_zone_of(zone);
  const std::string name = is_top ? top_name : attribute_text(zone / "name");
  Domain domain{{.key = name,
                 .unit = "W",
                 .window = period,
                 .part_of = {total_key, platform_key},
                 .has_exact_window = true},
                name.starts_with(package) || name == "dram",
                {zone / "energy_uj", attribute_number(zone / "max_energy_range_uj")}};
  ChannelTraits& traits = domain.traits;
  if (name.starts_with(platform_key)) {
    traits.covers = "the board's main supply, as its maker has wired it, without the power supply's losses";
    traits.part_of.clear();
  } else if (name == "dram") {
    traits.key += top_name.starts_with(package) ? top_name.substr(package.size())
                                                : "-zone-" + split(zone.filename().string(), ':').at(1);
    traits.covers = "one processor's memory only";
  } else if (!is_top) {
    traits.key = top_name + "." + name;
    traits.covers = name == "core" && is_amd() ? "a single core of one processor only"
                                               : fmt::format("the {} part of one processor only", name);
    traits.part_of.push_back(top_name);
  } else {
    traits.covers = name.find("-die-") == std::string::npos ? "one processor package only"
                                                            : "one die of one processor only";
  }
  return domain;
}

class RaplSource final : public PolledSource {
 public:
  explicit RaplSource(const SourceUrl& url) {
    if (!url.target.empty()) {
      throw InputError("write rapl: with nothing after it, and choose a domain with --channel");
    }
  }

  void open() override {
    const std::vector<fs::path> found = zones();
    if (found.empty()) {
      throw MeterError("this machine has no RAPL",
                       "on Intel or AMD hardware try `sudo modprobe intel_rapl_msr`, and in a virtual "
                       "machine use a wall meter");
    }
    domains_.clear();
    layout = {period,
              {},
              {"RAPL's counters stand still, as they do in most virtual machines",
               "measure on the host, or with a wall meter"}};
    for (const fs::path& zone : found) {
      require_access(zone / "energy_uj",
                     "grant RAPL once, to you and the service: run `sudo wattbench-grant-rapl $USER` (in the "
                     "source tree it is in scripts/) and log in again");
    }
    const std::map<fs::path, std::string> top_names = top_zone_names(found);
    for (const fs::path& zone : found) {
      if (const auto top = top_names.find(top_zone_of(zone)); top != top_names.end()) {
        layout.channels.push_back(domains_.emplace_back(domain_of(zone, top->second)).traits);
      }
    }
    const bool has_memory = std::ranges::any_of(
        domains_, [](const Domain& domain) { return domain.traits.key.starts_with("dram"); });
    layout.channels.push_back(
        {.key = total_key,
         .unit = "W",
         .is_main = true,
         .window = period,
         .covers = fmt::format("the processor packages{} only, as the processor estimates them",
                               has_memory ? " and memory" : ""),
         .part_of = {platform_key},
         .has_exact_window = true});
    const auto is_zero = [](const fs::path& zone) { return attribute_number(zone / "energy_uj") == 0.0; };
    if (std::ranges::all_of(found, is_zero) && try_sleep_for(period, {}) &&
        std::ranges::all_of(found, is_zero)) {
      throw MeterError(layout.on_zeros.problem, layout.on_zeros.remedy);
    }
  }

 private:
  std::vector<Sample> poll() override {
    std::vector<Sample> samples{{total_key, 0}};
    bool is_whole = true;
    for (Domain& domain : domains_) {
      const auto watts = domain.meter.watts(period * 3 / 2);
      is_whole &= watts.has_value();
      samples.push_back({domain.traits.key, watts.value_or(0)});
      samples.front().value += domain.is_in_total ? watts.value_or(0) : 0;
    }
    return is_whole ? samples : std::vector<Sample>{};
  }

  std::vector<Domain> domains_;
};

std::vector<SensorOffer> rapl_offers() {
  return zones().empty() ? std::vector<SensorOffer>{}
                         : std::vector<SensorOffer>{{"rapl:", "the processor's own estimate"}};
}

}  // namespace

Scheme rapl_scheme() { return {"rapl:", MeterScope::cpu, construct<RaplSource>, rapl_offers}; }

}  // namespace wattbench
