#include <algorithm>

#include "base/os/sysfs.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/polled/polled_source.hpp"
#include "machine/sensors/rapl_zones.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// A counter gives exact means at any rate, so the period only has to fit several readings into a short
/// phase.
constexpr Nanoseconds period = 250ms;
constexpr const char* total_key = "total";
constexpr const char* platform_key = "psys";

struct Domain {
  ChannelTraits traits;
  /// Packages count toward the total. So does memory, which is not part of the package that it is listed
  /// under.
  bool is_in_total = false;
  EnergyMeter meter;
};

/// A folder's number is only the order in which the kernel found the zone, so keys come from `top_name`.
Domain domain_of(const RaplZone& zone) {
  constexpr std::string_view package = "package";
  const auto& [folder, name, top_name, is_top] = zone;
  Domain domain{{.key = name,
                 .unit = "W",
                 .window = period,
                 .part_of = {total_key, platform_key},
                 .has_exact_window = true},
                zone.is_package() || zone.is_memory(),
                zone.meter()};
  ChannelTraits& traits = domain.traits;
  if (name.starts_with(platform_key)) {
    traits.covers = "the board's main supply, as its maker has wired it, without the power supply's losses";
    traits.part_of.clear();
  } else if (zone.is_memory()) {
    traits.key += top_name.starts_with(package) ? top_name.substr(package.size())
                                                : "-zone-" + split(folder.filename().string(), ':').at(1);
    traits.covers = "one processor's memory only";
  } else if (!is_top) {
    traits.key = top_name + "." + name;
    traits.covers = name == "core" && is_amd_processor()
                        ? "a single core of one processor only"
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
    const std::vector<fs::path> found = rapl_folders();
    if (found.empty()) {
      throw MeterError("this machine has no RAPL",
                       fmt::format("{}, and in a virtual machine use a wall meter", rapl_driver_advice));
    }
    domains_.clear();
    layout = {period,
              {},
              {"RAPL's counters stand still, as they do in most virtual machines",
               "measure on the host, or with a wall meter"}};
    for (const fs::path& zone : found) {
      require_access(zone / "energy_uj", rapl_grant_advice);
    }
    for (const RaplZone& zone : rapl_zones()) {
      layout.channels.push_back(domains_.emplace_back(domain_of(zone)).traits);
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
  return rapl_folders().empty() ? std::vector<SensorOffer>{}
                                : std::vector<SensorOffer>{{"rapl:", "the processor's own estimate"}};
}

}  // namespace

Scheme rapl_scheme() { return {"rapl:", MeterScope::cpu, construct<RaplSource>, rapl_offers}; }

}  // namespace wattbench
