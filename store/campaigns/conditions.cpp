#include "store/campaigns/conditions.hpp"

#include "base/text/json.hpp"
#include "store/connection/query.hpp"

namespace wattbench {

void save_condition(Database& database, std::int64_t campaign, const Condition& condition) {
  Query insert(database, insert_sql("condition_load_records", R"(
    campaign_id, condition, position, load, component, kind, device, family, title, note, part, waking_baseline, share,
    is_flat_out, rate, rate_unit)",
                                    "INSERT OR IGNORE"));
  int position = 0;
  for (const LoadSpec& load : condition.loads) {
    const std::optional<Rate>& rate = load.level.rate;
    insert.run(campaign, condition.name, ++position, load.name, load.component, load.kind, load.device,
               load.family, load.title, load.note, load.part, load.waking_baseline, load.level.share,
               load.level.is_flat_out, rate ? std::optional(rate->value) : std::nullopt,
               rate ? std::optional(std::string(symbol_of(rate->unit))) : std::nullopt);
  }
}

std::map<std::string, LoadSpecs> load_conditions(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    SELECT condition, load, component, kind, device, family, title, note, part, waking_baseline, share,
      is_flat_out, rate, rate_unit
    FROM condition_load_records WHERE campaign_id = ? ORDER BY condition, position)");
  std::map<std::string, LoadSpecs> conditions;
  for (rows.with(campaign); rows.next();) {
    LoadSpec& load = conditions[rows.take<std::string>()].emplace_back();
    rows.into(load.name, load.component, load.kind, load.device, load.family, load.title, load.note,
              load.part, load.waking_baseline, load.level.share, load.level.is_flat_out);
    const auto rate = rows.take<double>();
    if (const auto unit = rate_unit_with(rows.take<std::string>())) {
      load.level.rate = {rate, *unit};
    }
  }
  return conditions;
}

void add_task(Database& database, std::int64_t campaign, const TaskName& task) {
  Query(database, R"(
    INSERT OR REPLACE INTO campaign_tasks (campaign_id, condition, against, parameters)
    VALUES (?, ?, nullif(?, ''), ?))")
      .run(campaign, task.condition, task.against, to_text(task.parameters));
}

std::vector<TaskName> load_tasks(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    SELECT condition, against, parameters FROM campaign_tasks WHERE campaign_id = ? ORDER BY rowid)");
  return rows.with(campaign).all([](Query& row) {
    TaskName task;
    row.into(task.condition, task.against);
    task.parameters = Json::parse(row.take<std::string>());
    return task;
  });
}

}  // namespace wattbench
