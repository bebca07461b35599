#include "store/campaigns/studies.hpp"

#include "store/connection/query.hpp"

namespace wattbench {

std::vector<std::int64_t> campaigns_of_study(Database& database, std::int64_t campaign_id) {
  Query rows(database, R"(
    WITH members AS (
      SELECT campaign_id, host, started_utc_ns, json_extract(plan, '$.study') AS study
      FROM campaign_records WHERE kind = 'run' AND status != 'queued' AND json_valid(plan))
    SELECT campaign_id FROM members WHERE study = (SELECT study FROM members WHERE campaign_id = ?)
    ORDER BY host, started_utc_ns)");
  std::vector<std::int64_t> ids;
  for (rows.with(campaign_id); rows.next();) {
    ids.push_back(rows.take<std::int64_t>());
  }
  return ids.empty() ? std::vector{campaign_id} : ids;
}

}  // namespace wattbench
