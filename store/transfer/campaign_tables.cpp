#include "store/transfer/campaign_tables.hpp"

#include "store/connection/query.hpp"

namespace wattbench {

std::string CampaignTable::rows_of(const std::string& schema, const std::string& campaigns) const {
  const std::string own = fmt::format("WHERE campaign_id IN ({})", campaigns);
  return is_by_phase ? fmt::format("WHERE phase_id IN (SELECT phase_id FROM {}phase_records {})",
                                   schema.empty() ? "" : schema + ".", own)
                     : own;
}

std::vector<CampaignTable> campaign_tables(Database& database, const std::string& schema) {
  Query rows(database, R"(
    SELECT t.name, min(c.name) = 'phase_id', NOT t.wr FROM pragma_table_list t, pragma_table_info(t.name, ?1) c
    WHERE t.schema = ?1 AND t.type = 'table' AND c.name IN ('campaign_id', 'phase_id')
    GROUP BY t.name ORDER BY t.name != 'campaign_records', t.name != 'phase_records', 2, t.name)");
  std::vector<CampaignTable> tables;
  for (rows.with(schema); rows.next();) {
    CampaignTable& table = tables.emplace_back();
    rows.into(table.name, table.is_by_phase, table.has_rowid);
  }
  return tables;
}

}  // namespace wattbench
