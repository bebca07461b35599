#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "engine/live/meter_follower.hpp"
#include "engine/recorder/recorder.hpp"

namespace wattbench {

/// Listens for a meter that measures what a power model estimates. It opens the sources that it is given.
/// Without any, it follows the service's meters, if the service is running and admits this user.
class LiveMeter {
 public:
  /// Model sources are not opened. Another thread calls `notice` if a meter is lost.
  LiveMeter(const SourceInfo& modelled, std::vector<std::string> sources, const std::string& channel,
            const Notice& notice);

  [[nodiscard]] const MeterFollower& follower() const { return *follower_; }

 private:
  std::unique_ptr<MeterFollower> follower_;
  std::unique_ptr<Recorder> recorder_;
  Recorder::Subscription subscription_;
  std::jthread service_listener_;
};

}  // namespace wattbench
