#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/connection/database.hpp"

// The tables and views of each format. Private to this folder.
namespace wattbench {

/// The number of migrations that the file has had: zero if it is empty. Throws InputError if it is newer
/// than this program, or belongs to another.
int file_format(Database& database);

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

}  // namespace wattbench
