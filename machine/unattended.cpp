#include "machine/unattended.hpp"

#include <fcntl.h>
#include <systemd/sd-bus.h>

#include <memory>

#include "base/os/sysfs.hpp"
#include "base/os/wait.hpp"
#include "base/text/error.hpp"

namespace wattbench {
namespace {

/// Sensors must be polled. This interval is short enough to catch overheating, and its cost does not show in
/// the watts.
constexpr Nanoseconds check_interval = 3s;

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

Unattended::Unattended(const std::stop_token& outer, const Notice& notice)
    : chain_(outer, [this] { stop_.request_stop(); }),
      inhibitor_(hold_off_suspend(notice)),
      check_(sysfs_root()) {
  if (const auto hazard = check_.find()) {
    throw Failure("no load is started, because {}", *hazard);
  }
  watcher_ = std::jthread([this](const std::stop_token& finished) {
    while (try_sleep_for(check_interval, finished)) {
      if (auto hazard = check_.find()) {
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
