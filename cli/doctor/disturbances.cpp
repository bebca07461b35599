#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/os/child_process.hpp"
#include "base/os/process_stat.hpp"
#include "base/os/sysfs.hpp"
#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/doctor/findings.hpp"
#include "machine/unattended.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* area = "machine";
constexpr Nanoseconds watch_time = 1s;
/// A tenth of a core can hold a processor out of its deep sleep, which is worth watts.
constexpr double most_busy_cores = 0.1;

void examine_other_programs(Findings& findings, const std::stop_token& stop) {
  const std::map<int, ProcessStat> before = all_processes();
  const Seconds busy_before = machine_cpu_time();
  sleep_for(watch_time, stop);
  const double busy_cores = (machine_cpu_time() - busy_before) / watch_time;
  if (busy_cores < most_busy_cores) {
    findings.push_back({area, Health::ok, "no other program is busy", ""});
    return;
  }
  std::pair<Seconds, std::string> busiest{};
  for (const auto& [pid, stat] : all_processes()) {
    const Seconds used = stat.cpu_time - (before.contains(pid) ? before.at(pid).cpu_time : 0s);
    busiest = std::max(busiest, {used, fmt::format("{} (process {})", stat.name, pid)});
  }
  findings.push_back(
      {area, Health::warning,
       fmt::format("the machine is busy: other programs use {:.0f} % of a core, most of all {}",
                   100 * busy_cores, busiest.second),
       "close them, or wait until they have finished"});
}

void examine_batteries(Findings& findings) {
  for (const fs::path& supply : devices_of("power_supply")) {
    if (is_system_battery(supply) && attribute_text(supply / "status") == "Charging") {
      findings.push_back({area, Health::warning,
                          fmt::format("battery {} is charging, which adds a changing load at the wall",
                                      supply.filename().string()),
                          "wait until it is full, or unplug the charger and measure with battery:"});
    }
  }
}

/// The time until the screen is blanked, if that can be found out. Zero means never.
std::optional<Nanoseconds> screen_timeout() {
  if (const auto console_s = attribute_number(sysfs_root() / "module/kernel/parameters/consoleblank");
      console_s > 0) {
    return from_seconds(*console_s);
  }
  try {
    // It prints "uint32 300".
    const auto seconds = to_number(
        split(output_of(find_program("gsettings", ""), {"get", "org.gnome.desktop.session", "idle-delay"}),
              ' ')
            .back());
    return seconds ? std::optional(from_seconds(*seconds)) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

void examine_backlight(Findings& findings) {
  const auto is_lit = [](const fs::path& light) {
    return attribute_number(light / "brightness") > 0 &&
           attribute_number(light / "bl_power").value_or(0) == 0;
  };
  if (std::ranges::none_of(devices_of("backlight"), is_lit)) {
    return;
  }
  if (const auto timeout = screen_timeout(); timeout != 0s) {
    findings.push_back(
        {area, Health::warning,
         fmt::format("the backlight is on, and {}, which would lower the power in the middle of a campaign",
                     timeout ? "will time out after " + format_duration(*timeout) : "may time out"),
         "switch the screen off first, or turn off its dimming and blanking (GNOME: gsettings set "
         "org.gnome.desktop.session idle-delay 0; a console: setterm --blank 0)"});
  }
}

}  // namespace

void examine_disturbances(Findings& findings, const std::stop_token& stop) {
  examine_other_programs(findings, stop);
  examine_batteries(findings);
  examine_backlight(findings);
  if (const auto hazard = find_hazard(sysfs_root())) {
    findings.push_back(
        {area, Health::warning, *hazard + ", so no load would start", "let the machine cool, or charge it"});
  }
}

}  // namespace wattbench
