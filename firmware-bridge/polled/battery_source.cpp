#include <algorithm>
#include <cmath>

#include "base/os/sysfs.hpp"
#include "firmware-bridge/decoders/polled/refresh_finder.hpp"
#include "firmware-bridge/polled/polled_source.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

constexpr Nanoseconds battery_period = 1s;
/// A battery's gauge smooths over some seconds, and does not say how many.
constexpr Nanoseconds gauge_window = 5s;
/// No gauge is much slower, so a value that stands for longer was measured again.
constexpr Nanoseconds slowest_gauge_refresh = 60s;
constexpr const char* discharge_key = "discharge_w";
constexpr const char* without_battery = "use rapl: or a wall meter";

std::vector<fs::path> batteries(const std::string& name) {
  std::vector<fs::path> found = devices_of("power_supply");
  std::erase_if(found, [&](const fs::path& supply) {
    return !is_system_battery(supply) || (!name.empty() && supply.filename() != name);
  });
  return found;
}

/// Drivers differ on the sign, and some give only current and voltage.
std::optional<double> discharge_w(const fs::path& battery) {
  if (const auto power_uw = attribute_number(battery / "power_now")) {
    return std::abs(*power_uw) / 1e6;
  }
  const auto current_ua = attribute_number(battery / "current_now");
  const auto voltage_uv = attribute_number(battery / "voltage_now");
  return current_ua && voltage_uv ? std::optional(std::abs(*current_ua * *voltage_uv) / 1e12) : std::nullopt;
}

class BatterySource final : public PolledSource {
 public:
  explicit BatterySource(const SourceUrl& url) : name_(url.target) {}

  void open() override {
    batteries_ = batteries(name_);
    if (batteries_.empty()) {
      throw MeterError("this machine has no battery" + (name_.empty() ? "" : " called " + name_),
                       "`wattbench doctor` lists what it has");
    }
    layout = {battery_period,
              {{.key = discharge_key,
                .unit = "W",
                .is_main = true,
                .window = gauge_window,
                .on_change = true,
                .covers = "the whole laptop with its screen, without the charger's losses"}},
              {"the battery's gauge reads zero while it discharges, so its driver gives no power",
               without_battery}};
    refresh_ = RefreshFinder(slowest_gauge_refresh);
    cadence_ = {.since = BootClock::now()};
    static_cast<void>(total_w());
  }

 private:
  /// With a charger plugged in, a battery gives at most a part of the power.
  [[nodiscard]] double total_w() const {
    const auto is_feeding = [](const fs::path& supply) {
      return attribute_text(supply / "type") != "Battery" && attribute_text(supply / "scope") != "Device" &&
             attribute_text(supply / "online") == "1";
    };
    const auto is_discharging = [](const fs::path& battery) {
      return attribute_text(battery / "status") == "Discharging";
    };
    if (std::ranges::any_of(devices_of("power_supply"), is_feeding) ||
        std::ranges::none_of(batteries_, is_discharging)) {
      throw MeterError("the battery shows the machine's power only while it alone feeds it",
                       "unplug the charger");
    }
    double watts = 0;
    for (const fs::path& battery : batteries("")) {
      if (!is_discharging(battery)) {
        continue;
      }
      if (std::ranges::count(batteries_, battery) == 0) {
        throw MeterError("battery " + battery.filename().string() + " feeds the machine too",
                         "write battery: to read them all");
      }
      const auto own_w = discharge_w(battery);
      if (!own_w) {
        throw MeterError(
            "battery " + battery.filename().string() + " discharges, but its driver gives no power",
            without_battery);
      }
      watts += *own_w;
    }
    return watts;
  }

  std::vector<Sample> poll() override {
    const double watts = total_w();
    if (watts != 0 && !is_new_measurement(watts)) {
      return {};
    }
    return {{discharge_key, watts}};
  }

  /// A quick gauge's value holds until the next. A slow one's must not be held, because it would carry one
  /// phase's power far into the next; each of its values is instead the mean since the one before.
  bool is_new_measurement(double watts) {
    const Instant now = BootClock::now();
    const auto reading = refresh_.add({now, now}, {watts});
    if (!reading) {
      return false;
    }
    const bool is_quick = refresh_.period() <= gauge_window + battery_period / 2;
    if (refresh_.has_interval() || reading->is_repeat) {
      cadence_.kind = is_quick ? Cadence::Kind::on_change : Cadence::Kind::periodic;
      cadence_.period = is_quick ? 0s : std::chrono::round<std::chrono::seconds>(*refresh_.period());
    }
    if (is_quick && reading->is_repeat && now - passed_on_ < slowest_gauge_refresh) {
      return false;
    }
    passed_on_ = now;
    return true;
  }

  [[nodiscard]] std::optional<Cadence> cadence() const override { return cadence_; }

  std::string name_;
  std::vector<fs::path> batteries_;
  RefreshFinder refresh_{slowest_gauge_refresh};
  Cadence cadence_;
  Instant passed_on_;
};

std::vector<SensorOffer> battery_offers() {
  return batteries("").empty() ? std::vector<SensorOffer>{}
                               : std::vector<SensorOffer>{{"battery:", "the battery's gauge"}};
}

}  // namespace

Scheme battery_scheme() { return {"battery:", MeterScope::system, construct<BatterySource>, battery_offers}; }

}  // namespace wattbench
