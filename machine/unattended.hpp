#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "machine/hazards.hpp"

namespace wattbench {

/// Looks after a machine that nobody is watching, for as long as it exists: it holds off suspend, and asks
/// for a stop at the first hazard. WATTBENCH_SYSFS stands in for /sys.
class Unattended {
 public:
  /// Throws Failure if there is a hazard already.
  Unattended(const std::stop_token& outer, const Notice& notice);

  /// This stop is requested at a hazard, and whenever the outer stop is.
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }
  [[nodiscard]] std::optional<std::string> hazard() const;

 private:
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> chain_;
  FileDescriptor inhibitor_;
  HazardCheck check_;
  mutable std::mutex mutex_;
  std::optional<std::string> hazard_;
  std::jthread watcher_;
};

}  // namespace wattbench
