#pragma once

#include "cli/options/task_command.hpp"
#include "client/via_service.hpp"
#include "engine/session/campaign_lock.hpp"

namespace wattbench {

/// Where a command's campaigns of tasks run: on the service's meter, on the command's own, or without one.
class TaskVenue {
 public:
  /// The options must outlive this object.
  TaskVenue(const TaskOptions& options, int default_runs, WithoutMeter without_meter);

  [[nodiscard]] bool is_metered() const { return is_metered_; }

  /// Completes the plan from the options, and runs it. `show` is for progress without a meter.
  LocatedResults run(TaskPlan plan, const std::stop_token& stop,
                     const std::function<void(const Progress&)>& show);

 private:
  const TaskOptions& options_;
  int default_runs_;
  std::optional<ServiceClient> service_;
  bool is_metered_ = true;
  bool has_run_ = false;
  /// Held from the first campaign to the last.
  std::optional<CampaignLock> lock_;
};

}  // namespace wattbench
