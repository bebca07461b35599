#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/power-model/gpu_shares.hpp"
#include "engine/live/meter_follower.hpp"
#include "machine/counters/activity_sampler.hpp"
#include "machine/processes/gpu_process_sampler.hpp"
#include "machine/processes/process_sampler.hpp"

namespace wattbench {

/// Splits this machine's live power by component and by process.
class PowerMonitor {
 public:
  PowerMonitor(PowerModel model, Grouping grouping);

  /// Returns the means since the previous call, or since the monitor was made. The result is empty if one of
  /// the model's counters is missing for the moment, as after a suspend. Throws InputError if one is missing
  /// from the start.
  std::optional<LivePower> refresh(const MeterFollower& meter);

 private:
  struct Card {
    GpuProcessSampler sampler;
    GpuShares shares;
    /// The driver's ids that stood for known processes at the last refresh.
    std::set<int> known_ids;
  };

  void add_gpu_shares(const std::string& name, const GpuInterval& interval, std::vector<Consumer>& consumers);

  PowerModel model_;
  /// Opening the counters can take seconds, so the processes are first read after that.
  ActivitySampler activity_;
  ProcessSampler processes_;
  std::map<std::string, Card> cards_;
  bool has_estimated_ = false;
};

}  // namespace wattbench
