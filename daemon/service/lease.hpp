#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/run/stored_log.hpp"
#include "engine/session/task_campaign.hpp"

namespace wattbench {

/// A turn in the queue, lent to a client that runs its own programs and marks their phases. Thread-safe.
class Lease {
 public:
  /// Runs a campaign that has begun. It passes the event `granted` to `on_grant`, and then holds the turn
  /// until the client releases the lease or the host requests a stop.
  CampaignEnd hold(const CampaignHost& host, Campaign& campaign, const TaskMeter& meter,
                   const std::function<void(const std::string&)>& on_grant);

  /// The client's report on the open phase.
  struct Outcome {
    PhaseStatus status = PhaseStatus::done;
    std::string reason;
    /// The time from the reply to the phase's mark until the phase really began.
    Nanoseconds began_after{};
    std::optional<Nanoseconds> length;
    Surroundings surroundings;
    std::vector<Metric> metrics;
    /// The block that is now complete.
    std::optional<int> finished_block;
  };

  /// Ends the open phase and, if `next` has a condition, begins that phase as the call returns.
  void mark(const Outcome& outcome, Phase next);
  /// Adds a metric to the open phase or, if none is open, to the last one.
  void add_metric(const Metric& metric);
  void warn(const std::string& warning);
  void release(const CampaignEnd& end);

 private:
  /// The caller of these four must hold the mutex.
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

/// The leases that have been asked for, each under a token that only its holder is told. Thread-safe.
class LeaseTable {
 public:
  /// Returns the token. The table does not keep the lease alive.
  std::string add(const std::shared_ptr<Lease>& lease);
  std::shared_ptr<Lease> find(const std::string& token);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Lease>> leases_;
};

}  // namespace wattbench
