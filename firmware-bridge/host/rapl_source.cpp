#include "firmware-bridge/host/rapl_source.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/wait.hpp"
#include "firmware-bridge/host/energy_meter.hpp"
#include "firmware-bridge/host/polled_source.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// A counter gives exact means at any rate, so this only has to fit several readings into a short phase.
constexpr Nanoseconds period = 250ms;
constexpr const char* total_key = "total";
constexpr const char* platform_key = "psys";
constexpr const char* advice_on_zeros =
    "RAPL's counters stand still, as they do in most virtual machines; measure on the host, or with a wall "
    "meter";

/// AMD's processors use the same names. The zones called intel-rapl-mmio are the packages again.
std::vector<fs::path> zones() {
  std::vector<fs::path> found = devices_of("powercap");
  std::erase_if(found,
                [](const fs::path& zone) { return !zone.filename().string().starts_with("intel-rapl:"); });
  return found;
}

struct Domain {
  ChannelTraits traits;
  /// A package, or memory, which lies outside the package under which it is listed.
  bool is_in_total = false;
  EnergyMeter meter;
};

Domain domain_of(const fs::path& zone) {
  const std::string name = word_in(zone / "name");
  const std::vector<std::string> numbers = split(zone.filename().string(), ':');
  Domain domain{{.key = name,
                 .unit = "W",
                 .window = period,
                 .part_of = {total_key, platform_key},
                 .has_exact_window = true},
                name.starts_with("package") || name == "dram",
                {zone / "energy_uj", number_in(zone / "max_energy_range_uj")}};
  ChannelTraits& traits = domain.traits;
  if (name == platform_key) {
    traits.covers = "the board's main supply, as its maker has wired it, without the power supply's losses";
    traits.part_of.clear();
  } else if (name == "dram") {
    traits.key += "-" + numbers.at(1);
    traits.covers = "one processor's memory only";
  } else if (numbers.size() > 2) {
    const std::string package = word_in(zone.parent_path() / (numbers[0] + ":" + numbers[1]) / "name");
    traits.key = package + "." + name;
    traits.covers = fmt::format("the {} part of one processor only", name);
    traits.part_of.push_back(package);
  } else {
    traits.covers = "one processor package only";
  }
  return domain;
}

class RaplSource final : public PolledSource {
 public:
  void open() override {
    const std::vector<fs::path> found = zones();
    if (found.empty()) {
      throw InputError(
          "this machine has no RAPL; on Intel or AMD hardware try `sudo modprobe intel_rapl_msr`, and in a "
          "virtual machine use a wall meter");
    }
    domains_.clear();
    layout = {period, {}, advice_on_zeros};
    for (const fs::path& zone : found) {
      require_access(zone / "energy_uj",
                     "grant RAPL once, to you and the service: run `sudo wattbench-grant-rapl $USER` (in the "
                     "source tree it is in scripts/) and log in again");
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
    const auto is_zero = [](const fs::path& zone) { return number_in(zone / "energy_uj") == 0.0; };
    if (std::ranges::all_of(found, is_zero) && rest_for(period, {}) && std::ranges::all_of(found, is_zero)) {
      throw InputError("{}", advice_on_zeros);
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

}  // namespace

std::unique_ptr<Source> make_rapl_source(const SourceUrl& url) {
  if (!url.target.empty()) {
    throw InputError("write rapl: with nothing after it, and choose a domain with --channel");
  }
  refuse_options(url);
  return std::make_unique<RaplSource>();
}

std::vector<SensorOffer> rapl_offers() {
  return zones().empty() ? std::vector<SensorOffer>{}
                         : std::vector<SensorOffer>{{"rapl:", "the processor's own estimate"}};
}

}  // namespace wattbench
