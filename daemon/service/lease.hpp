#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "daemon/campaign/plan.hpp"
#include "daemon/campaign/stored_log.hpp"
#include "store/phases.hpp"

namespace wattbench {

/// The queue's slot, lent to a client that runs its own work and says where the phases lie. Thread-safe.
class Lease {
 public:
  /// Holds the slot until the lease is released, or the host's stop is requested, and concludes the campaign.
  Campaign hold(const CampaignHost& host, const Plan& plan, Campaign campaign,
                const std::function<void(const std::string&)>& on_grant);

  /// Ends the open phase and, given a condition, begins the next. It starts as this returns.
  void mark(const std::optional<std::string>& condition, std::optional<int> block);
  /// For the open phase or, if there is none, the last.
  void add_metric(const Metric& metric);
  void release();

 private:
  /// Under the lock.
  void require_held() const;
  void end_phase(PhaseStatus status);
  void save_metrics();

  std::mutex mutex_;
  std::condition_variable_any released_;
  bool is_released_ = false;
  const CampaignHost* host_ = nullptr;
  std::optional<StoredLog> log_;
  std::optional<Phase> phase_;
  std::size_t phases_ = 0;
  std::vector<Metric> metrics_;
};

}  // namespace wattbench
