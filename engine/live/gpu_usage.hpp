#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/power-model/gpu_shares.hpp"
#include "domain/activity/live_power.hpp"
#include "domain/activity/power_model.hpp"
#include "machine/processes/gpu_process_sampler.hpp"

namespace wattbench {

/// Follows each consumer's share of the work of a model's GPUs.
class GpuUsage {
 public:
  /// Returns the consumer that a process belongs to, without its usage.
  using ConsumerOf = std::function<std::optional<Consumer>(int pid)>;

  /// The model must outlive this object.
  explicit GpuUsage(const PowerModel& model);

  /// Adds the shares of one sample to the consumers, and adds any consumer that used nothing but a GPU.
  /// Returns the processes whose shares cannot be told apart.
  std::vector<EntangledProcesses> add_shares(const ActivitySample& sample, const PowerEstimate& estimate,
                                             const ConsumerOf& consumer_of, std::vector<Consumer>& consumers);

 private:
  struct Card {
    GpuProcessSampler sampler;
    GpuShares shares;
    /// The driver's ids that stood for known processes in the last sample.
    std::set<int> known_ids;
  };

  std::optional<EntangledProcesses> add_card_shares(const std::string& name, const GpuInterval& interval,
                                                    const ConsumerOf& consumer_of,
                                                    std::vector<Consumer>& consumers);

  const PowerModel& model_;
  std::map<std::string, Card> cards_;
};

}  // namespace wattbench
