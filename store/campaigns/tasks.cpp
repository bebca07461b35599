#include "store/campaigns/tasks.hpp"

#include "base/text/json.hpp"
#include "store/connection/query.hpp"

namespace wattbench {

void add_task(Database& database, std::int64_t campaign, const TaskName& task) {
  Query(database, R"(
    INSERT OR REPLACE INTO campaign_tasks (campaign_id, condition, against, parameters)
    VALUES (?, ?, nullif(?, ''), ?))")
      .run(campaign, task.condition, task.against, to_text(task.parameters));
}

std::vector<TaskName> load_tasks(Database& database, std::int64_t campaign) {
  Query rows(
      database,
      "SELECT condition, against, parameters FROM campaign_tasks WHERE campaign_id = ? ORDER BY rowid");
  std::vector<TaskName> tasks;
  for (rows.with(campaign); rows.next();) {
    TaskName& task = tasks.emplace_back();
    rows.into(task.condition, task.against);
    task.parameters = Json::parse(rows.take<std::string>());
  }
  return tasks;
}

}  // namespace wattbench
