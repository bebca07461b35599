#include "daemon/campaign/unattended.hpp"

#include <fcntl.h>
#include <systemd/sd-bus.h>

#include <memory>

#include "core/error.hpp"
#include "core/sysfs.hpp"
#include "core/text.hpp"
#include "core/wait.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// Sensors give no event. This often is soon enough for heat, and costs too little to show in the watts.
constexpr Nanoseconds check_interval = 3s;
constexpr double critical_headroom_c = 5;
constexpr double least_battery_percent = 15;

/// The other file of a pair, as temp1_input is to temp1_crit.
fs::path sibling(const fs::path& file, std::string_view new_ending) {
  const std::string name = file.filename();
  return file.parent_path() / name.substr(0, name.rfind('_') + 1).append(new_ending);
}

std::optional<std::string> too_hot(const std::string& sensor, const fs::path& current_file,
                                   const fs::path& critical_file) {
  // Sensors without a limit report zero or nonsense for it.
  const double critical_c = number_in(critical_file).value_or(0) / 1000;
  if (critical_c < 40 || critical_c > 200) {
    return std::nullopt;
  }
  const double current_c = number_in(current_file).value_or(0) / 1000;
  if (current_c < critical_c - critical_headroom_c) {
    return std::nullopt;
  }
  return fmt::format("the temperature of {} is {:.0f} C, near its critical {:.0f} C", sensor, current_c,
                     critical_c);
}

std::optional<std::string> hot_zone(const fs::path& zone) {
  for (const fs::path& file : entries_of(zone)) {
    if (file.filename().string().starts_with("trip_point_") && file.string().ends_with("_type") &&
        word_in(file) == "critical") {
      return too_hot(word_in(zone / "type"), zone / "temp", sibling(file, "temp"));
    }
  }
  return std::nullopt;
}

std::optional<std::string> hot_chip(const fs::path& chip) {
  // Asking a drive wakes it, which would raise the idle power. Drives throttle themselves.
  const std::string name = word_in(chip / "name");
  for (const fs::path& file :
       name == "nvme" || name == "drivetemp" ? std::vector<fs::path>{} : entries_of(chip)) {
    if (file.filename().string().starts_with("temp") && file.string().ends_with("_crit")) {
      if (auto hazard = too_hot(name, sibling(file, "input"), file)) {
        return hazard;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> low_battery(const fs::path& supply) {
  if (!is_system_battery(supply) || word_in(supply / "status") != "Discharging") {
    return std::nullopt;
  }
  const auto percent = number_in(supply / "capacity");
  return percent && *percent <= least_battery_percent
             ? std::optional(fmt::format("the battery is down to {:.0f} %", *percent))
             : std::nullopt;
}

/// Suspend is held off while the descriptor stays open. Without logind, nothing suspends a machine by itself.
FileDescriptor hold_off_suspend(const Notice& notice) {
  sd_bus* opened = nullptr;
  if (sd_bus_open_system(&opened) < 0) {
    return {};
  }
  const std::unique_ptr<sd_bus, decltype(&sd_bus_flush_close_unref)> bus(opened, sd_bus_flush_close_unref);
  int result = 0;
  // A closing lid ignores a lock on sleep alone, but fewer users may lock the lid.
  for (const char* what : {"sleep:handle-lid-switch", "sleep"}) {
    sd_bus_message* reply = nullptr;
    result = sd_bus_call_method(bus.get(), "org.freedesktop.login1", "/org/freedesktop/login1",
                                "org.freedesktop.login1.Manager", "Inhibit", nullptr, &reply, "ssss", what,
                                "wattbench", "A campaign is running", "block");
    const std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)> owner(reply, sd_bus_message_unref);
    if (int lock = -1; result >= 0 && sd_bus_message_read(reply, "h", &lock) >= 0) {
      return FileDescriptor(fcntl(lock, F_DUPFD_CLOEXEC, 3));
    }
  }
  if (result == -EACCES || result == -EPERM) {
    notice(
        "This user may not hold off suspend (polkit decides). If the machine suspends, that phase is run "
        "again.");
  }
  return {};
}

}  // namespace

std::optional<std::string> find_hazard(const fs::path& sysfs) {
  for (const auto& [folder, check] :
       {std::pair{"thermal", &hot_zone}, {"hwmon", &hot_chip}, {"power_supply", &low_battery}}) {
    for (const fs::path& device : entries_of(sysfs / "class" / folder)) {
      if (auto hazard = check(device)) {
        return hazard;
      }
    }
  }
  return std::nullopt;
}

Unattended::Unattended(const std::stop_token& outer, const Notice& notice)
    : chain_(outer, [this] { stop_.request_stop(); }), inhibitor_(hold_off_suspend(notice)) {
  const fs::path sysfs = sysfs_root();
  if (const auto hazard = find_hazard(sysfs)) {
    throw Failure("no load is started, because {}", *hazard);
  }
  watcher_ = std::jthread([this, sysfs](const std::stop_token& finished) {
    while (rest_for(check_interval, finished)) {
      if (auto hazard = find_hazard(sysfs)) {
        std::unique_lock lock(mutex_);
        hazard_ = std::move(hazard);
        lock.unlock();
        stop_.request_stop();
        return;
      }
    }
  });
}

std::optional<std::string> Unattended::hazard() const {
  const std::lock_guard lock(mutex_);
  return hazard_;
}

}  // namespace wattbench
