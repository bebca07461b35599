#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "engine/run/stored_log.hpp"
#include "engine/session/task_campaign.hpp"

namespace wattbench {

/// The queue's slot, lent to a client that runs its own work and says where the phases lie. Thread-safe.
class Lease {
 public:
  /// Runs a campaign that has begun. It passes the event `granted` to `on_grant`, and then holds the slot
  /// until the client releases the lease or the host requests a stop.
  CampaignEnd hold(const CampaignHost& host, Campaign& campaign, const TaskMeter& meter,
                   const std::function<void(const std::string&)>& on_grant);

  /// How the open phase went, where the client knows better than the marks.
  struct Outcome {
    PhaseStatus status = PhaseStatus::done;
    std::string reason;
    /// From the reply to its mark.
    Nanoseconds began_after{};
    std::optional<Nanoseconds> length;
    Surroundings surroundings;
    std::vector<Metric> metrics;
    /// The block that is now complete.
    std::optional<int> finished_block;
  };

  /// Ends the open phase and, if `next` has a condition, begins that. It starts as this returns.
  void mark(const Outcome& outcome, Phase next);
  /// For the open phase or, if there is none, the last.
  void add_metric(const Metric& metric);
  void warn(const std::string& warning);
  void release(const CampaignEnd& end);

 private:
  /// Under the lock.
  void require_held() const;
  void end_phase(const Outcome& outcome);
  void keep_metric(const Metric& metric);
  void save_metrics();

  std::mutex mutex_;
  std::condition_variable_any released_;
  std::optional<CampaignEnd> released_as_;
  std::int64_t campaign_id_ = 0;
  const CampaignHost* host_ = nullptr;
  std::optional<StoredLog> log_;
  std::optional<Phase> phase_;
  std::size_t phases_ = 0;
  std::vector<Metric> metrics_;
};

}  // namespace wattbench
