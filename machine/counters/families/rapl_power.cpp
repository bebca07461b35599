#include <algorithm>
#include <map>
#include <optional>

#include "base/os/sysfs.hpp"
#include "machine/counters/families/family.hpp"
#include "machine/sensors/rapl_zones.hpp"

namespace wattbench {
namespace {

class RaplPowerCounters final : public CounterFamily {
 public:
  RaplPowerCounters() {
    const std::vector<std::filesystem::path> folders = rapl_folders();
    const auto count_uj = [](const std::filesystem::path& zone) {
      return attribute_number(zone / "energy_uj");
    };
    if (folders.empty()) {
      note_no_rapl("this machine has no RAPL", rapl_driver_advice);
    } else if (std::ranges::count(folders, std::optional<double>(), count_uj) > 0) {
      note_no_rapl("this user may not read RAPL's counters", rapl_grant_advice);
    } else if (std::ranges::count(folders, std::optional(0.0), count_uj) == std::ssize(folders)) {
      note_no_rapl("RAPL's counters stand still, as they do in most virtual machines", "");
    } else {
      open_meters();
    }
  }

  void read(Seconds /*elapsed*/, CounterValues& values) override {
    for (auto& [counter, meters] : meters_) {
      double sum_w = 0;
      bool is_whole = true;
      for (EnergyMeter& meter : meters) {
        const auto watts = meter.watts(longest_wait);
        is_whole &= watts.has_value();
        sum_w += watts.value_or(0);
      }
      if (is_whole) {
        values[counter] = sum_w;
      }
    }
  }

 private:
  /// A counter with the usual smallest range, 65 kJ, cannot wrap twice in this time below 1 kW.
  static constexpr Nanoseconds longest_wait = 1min;

  void note_no_rapl(const char* reason, const char* remedy) {
    note_missing(
        {"RAPL watts", reason,
         "A power model must infer the CPU's and the memory's watts from their work, which is less exact.",
         remedy});
  }

  void open_meters() {
    for (const RaplZone& zone : rapl_zones()) {
      if (zone.is_package() || zone.is_memory()) {
        meters_[zone.is_memory() ? "memory.dram_w" : "cpu.package_w"]
            .emplace_back(zone.meter())
            .watts(longest_wait);
      }
    }
  }

  /// Each counter is the sum of its meters.
  std::map<std::string, std::vector<EnergyMeter>> meters_;
};

}  // namespace

std::unique_ptr<CounterFamily> rapl_counters() { return std::make_unique<RaplPowerCounters>(); }

}  // namespace wattbench
