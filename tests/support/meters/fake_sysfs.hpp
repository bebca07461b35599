#pragma once

#include <map>
#include <string>
#include <thread>

#include "base/os/wait.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Simulated devices in a folder that stands in for /sys.
class FakeSysfs : public Sandbox {
 protected:
  FakeSysfs() { environment.push_back("WATTBENCH_SYSFS=" + path("sys").string()); }

  /// Sets a device's attributes. Each file is replaced atomically, so a reader never sees half a value.
  void set(const std::string& device, const std::map<std::string, std::string>& attributes) const {
    for (const auto& [name, text] : attributes) {
      const std::string file = (std::filesystem::path("sys/class") / device / name).string();
      std::filesystem::rename(write(file + "~", text + "\n"), path(file));
    }
  }

  struct Counter {
    std::string zone;
    std::string name;
    double watts = 0;
    std::int64_t range_uj = 0;
  };

  /// Advances RAPL's energy counters at these watts, until the thread is destroyed.
  [[nodiscard]] std::jthread run_counters(const std::vector<Counter>& counters) const {
    const auto advance = [this, counters, start = BootClock::now()] {
      for (const Counter& counter : counters) {
        const auto used_uj =
            1000 + static_cast<std::int64_t>(1e6 * counter.watts * to_seconds(BootClock::now() - start));
        set("powercap/" + counter.zone, {{"energy_uj", std::to_string(used_uj % counter.range_uj)}});
      }
    };
    for (const Counter& counter : counters) {
      set("powercap/" + counter.zone,
          {{"name", counter.name}, {"max_energy_range_uj", std::to_string(counter.range_uj)}});
    }
    advance();
    return std::jthread([advance](const std::stop_token& stop) {
      while (try_sleep_for(3ms, stop)) {
        advance();
      }
    });
  }

  /// Returns a channel's median, which a few readings spoilt by a busy machine do not move.
  [[nodiscard]] double median_of(const std::string& channel) const {
    const Json values = rows("SELECT value FROM readings WHERE channel = '" + channel + "' ORDER BY value");
    return values.at(values.size() / 2).at(0);
  }
};

}  // namespace wattbench::test
