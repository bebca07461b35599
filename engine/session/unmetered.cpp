#include "engine/session/unmetered.hpp"

#include "engine/session/campaign_lock.hpp"

namespace wattbench {

Results time_tasks(const TaskPlan& plan, Database& database, const std::function<void(const Progress&)>& show,
                   const Notice& notice, const std::stop_token& stop) {
  const CampaignLock lock = CampaignLock::take();
  Recorder recorder(database.file(), notice);
  return host_tasks({recorder, database, notice, show, 0s, stop}, plan);
}

}  // namespace wattbench
