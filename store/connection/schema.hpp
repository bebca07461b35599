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

}  // namespace wattbench
