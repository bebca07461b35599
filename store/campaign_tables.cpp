#include "store/campaign_tables.hpp"

#include "store/query.hpp"

namespace wattbench {

std::string CampaignTable::rows_of(const std::string& schema, const std::string& campaigns) const {
  const std::string own = fmt::format("WHERE campaign_id IN ({})", campaigns);
  return is_by_phase
             ? fmt::format("WHERE phase_id IN (SELECT phase_id FROM {}.phase_records {})", schema, own)
             : own;
}

std::vector<CampaignTable> campaign_tables(Database& database) {
  Query rows(database, R"(
    SELECT t.name, min(c.name) = 'phase_id', NOT t.wr FROM pragma_table_list t, pragma_table_info(t.name, 'main') c
    WHERE t.schema = 'main' AND t.type = 'table' AND c.name IN ('campaign_id', 'phase_id')
    GROUP BY t.name ORDER BY t.name != 'campaign_records', 2, t.name)");
  std::vector<CampaignTable> tables;
  while (rows.next()) {
    CampaignTable& table = tables.emplace_back();
    rows.into(table.name, table.is_by_phase, table.has_rowid);
  }
  return tables;
}

std::vector<std::string> columns_of(Database& database, const std::string& table) {
  Query rows(database, "SELECT name FROM pragma_table_info(?, 'main')");
  std::vector<std::string> columns;
  for (rows.with(table); rows.next();) {
    columns.push_back(rows.take<std::string>());
  }
  return columns;
}

}  // namespace wattbench
