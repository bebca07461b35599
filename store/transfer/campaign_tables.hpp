#pragma once

#include <string>
#include <vector>

#include "store/connection/database.hpp"
#include "store/connection/schema.hpp"

// Private to this folder.
namespace wattbench {

/// A table whose rows belong to a campaign, through a campaign_id or a phase_id.
struct CampaignTable {
  std::string name;
  bool is_by_phase = false;
  /// Then the order in which its rows were added may matter.
  bool has_rowid = false;

  /// A WHERE clause for its rows in `schema` that belong to `campaigns`: SQL for a list of ids. With
  /// an empty `schema`, the connection's own phases are meant.
  [[nodiscard]] std::string rows_of(const std::string& schema, const std::string& campaigns) const;
  [[nodiscard]] std::string in_order() const { return has_rowid ? " ORDER BY rowid" : ""; }
};

/// As the schema has them, so that a new one is exported and merged with no more ado. Each comes after those
/// that it refers to.
std::vector<CampaignTable> campaign_tables(Database& database, const std::string& schema = "main");

}  // namespace wattbench
