#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/connection/database.hpp"

// The tables and views of each format. Private to the store.
namespace wattbench {

/// The number of migrations that the file has had: zero if it is empty. Throws InputError if it is newer
/// than this program, or belongs to another.
int file_format(Database& database);

/// The format that this program writes.
int newest_file_format();

/// Brings the file to the newest format in one transaction, if it is older.
void migrate(Database& database);

/// Makes a file of any format read as the newest, through temporary tables and views that hide its own.
/// The `copied` tables are copied into memory, where this connection can change them.
void shadow_schema(Database& database, std::span<const std::string> copied = {});

/// Throws Failure if the file lacks a table that its format has.
void check_tables(Database& database);

/// The columns of a table or view, without the generated ones. Empty if the schema has no such table.
std::vector<std::string> columns_of(Database& database, const std::string& table,
                                    const std::string& schema = "main");

/// Describes a copy of rows from one schema's table into another's.
struct RowCopy {
  enum class OnConflict : std::uint8_t { fail, replace, update };

  std::string table;
  std::string into_schema = "main";
  /// Columns that this schema's table lacks, as in an older format, keep their defaults. If this is empty,
  /// every column is copied.
  std::string from_schema;
  /// The SQL that follows FROM. It must call the copied table `x`, and have a WHERE clause if conflicts are
  /// updated.
  std::string rows;
  OnConflict on_conflict = OnConflict::fail;
  /// SQL expressions for the columns whose values are not copied as they are.
  std::map<std::string, std::string> replaced;
};

/// The INSERT statement for a copy. It is empty if `from_schema` has no such table.
std::string copy_sql(Database& database, const RowCopy& copy);

/// A table whose rows belong to a campaign, through a campaign_id or a phase_id.
struct CampaignTable {
  std::string name;
  bool is_by_phase = false;
  /// If it has a rowid, the order in which its rows were added may matter.
  bool has_rowid = false;

  /// A WHERE clause for the table's rows in `schema` that belong to `campaigns`, which is SQL for a list of
  /// ids. An empty `schema` means the tables as this connection sees them.
  [[nodiscard]] std::string rows_of(const std::string& schema, const std::string& campaigns) const;
  [[nodiscard]] std::string in_order() const { return has_rowid ? " ORDER BY rowid" : ""; }
};

/// Finds those tables in the schema, so that a new one is exported and merged without further code. Each
/// comes after the tables that it refers to.
std::vector<CampaignTable> campaign_tables(Database& database, const std::string& schema = "main");

}  // namespace wattbench
