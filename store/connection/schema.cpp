#include "store/connection/schema.hpp"

#include <algorithm>
#include <array>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "store/connection/query.hpp"

namespace wattbench {
namespace {

/// The letters "Watt", by which SQLite's header marks a file as ours.
constexpr int application_id = 0x57617474;

/// A file's format is the number of these migrations that it has had. Never edit one that has been released.
constexpr std::array migrations{
#include "schema/001_initial.sql.inc"
    ,
#include "schema/002_left_out_samples.sql.inc"
};
constexpr int newest_format = migrations.size();

constexpr const char* view_definitions =
#include "schema/views.sql.inc"
    ;

struct SchemaEntry {
  std::string name;
  /// The table that an index belongs to.
  std::string table;
  std::string sql;

  [[nodiscard]] std::string temporary_sql() const { return "CREATE TEMP" + sql.substr(sql.find(' ')); }
};

/// `type` is table, index or view.
std::vector<SchemaEntry> schema_entries(SQLite::Database& sql, const char* type) {
  Query rows(sql, R"(
    SELECT name, tbl_name, sql FROM sqlite_master WHERE type = ? AND name NOT LIKE 'sqlite%' ORDER BY rowid)");
  return rows.with(type).all<SchemaEntry, std::string, std::string, std::string>();
}

SQLite::Database empty_database(int format) {
  SQLite::Database sql(":memory:", SQLite::OPEN_READWRITE);
  for (const char* migration : std::span(migrations).first(static_cast<std::size_t>(format))) {
    sql.exec(migration);
  }
  return sql;
}

/// An empty database with the newest tables and views.
SQLite::Database newest_schema() {
  SQLite::Database sql = empty_database(newest_format);
  sql.exec(view_definitions);
  return sql;
}

void copy_into_memory(Database& database, SQLite::Database& newest, const SchemaEntry& table) {
  SQLite::Database& sql = database.sql();
  sql.exec(fmt::format("DROP VIEW IF EXISTS temp.{}; {}", table.name, table.temporary_sql()));
  sql.exec(
      copy_sql(database, {table.name, "temp", "main", fmt::format("main.{} x NOT INDEXED", table.name)}));
  for (const SchemaEntry& index : schema_entries(newest, "index")) {
    if (index.table == table.name) {
      sql.exec(index.sql);
    }
  }
}

void supply_missing_columns(Database& database, SQLite::Database& newest, const SchemaEntry& table) {
  const std::vector<std::string> present = columns_of(database, table.name);
  Query columns(newest, "SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?)");
  std::string missing;
  for (const auto& [name, default_value] : columns.with(table.name).tuples<std::string, std::string>()) {
    missing += std::ranges::count(present, name) == 0 ? fmt::format(", {} AS {}", default_value, name) : "";
  }
  if (!missing.empty()) {
    database.sql().exec(fmt::format("CREATE TEMP VIEW IF NOT EXISTS {0} AS SELECT *{1}{2} FROM main.{0}",
                                    table.name, missing,
                                    table.sql.ends_with("WITHOUT ROWID") ? "" : ", rowid AS rowid"));
  }
}

}  // namespace

int newest_file_format() { return newest_format; }

int file_format(Database& database) {
  SQLite::Database& sql = database.sql();
  int format = 0;
  database.reading([&] {
    format = sql.execAndGet("PRAGMA user_version").getInt();
    const bool is_empty = sql.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
    if (sql.execAndGet("PRAGMA application_id").getInt() != application_id && (!is_empty || format != 0)) {
      throw InputError("{} is not a wattbench database; name another file", database.file().string());
    }
  });
  if (format > newest_format) {
    throw InputError(
        "{} has format {}, which is newer than this wattbench's {}; upgrade wattbench to open it",
        database.file().string(), format, newest_format);
  }
  return format;
}

void migrate(Database& database) {
  if (file_format(database) == newest_format) {
    return;
  }
  SQLite::Database newest = newest_schema();
  SQLite::Database& sql = database.sql();
  database.transaction([&] {
    // Another process may have migrated the file while this one waited for the lock.
    for (int format = file_format(database); format < newest_format; ++format) {
      sql.exec(migrations.at(static_cast<std::size_t>(format)));
    }
    // Views that a user has added to the file stay.
    for (const SchemaEntry& view : schema_entries(newest, "view")) {
      sql.exec(fmt::format("DROP VIEW IF EXISTS {}; {}", view.name, view.sql));
    }
    sql.exec(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, newest_format));
  });
}

void shadow_schema(Database& database, std::span<const std::string> copied) {
  if (file_format(database) == newest_format && copied.empty()) {
    return;
  }
  SQLite::Database newest = newest_schema();
  database.reading([&] {
    for (const SchemaEntry& table : schema_entries(newest, "table")) {
      if (Query(database, "SELECT 1 FROM temp.sqlite_master WHERE type = 'table' AND name = ?")
              .with(table.name)
              .only<bool>()) {
        continue;
      }
      if (std::ranges::count(copied, table.name) > 0 || columns_of(database, table.name).empty()) {
        copy_into_memory(database, newest, table);
      } else {
        supply_missing_columns(database, newest, table);
      }
    }
    for (const SchemaEntry& view : schema_entries(newest, "view")) {
      database.sql().exec(fmt::format("DROP VIEW IF EXISTS temp.{}; {}", view.name, view.temporary_sql()));
    }
  });
}

void check_tables(Database& database) {
  SQLite::Database expected = empty_database(file_format(database));
  for (const SchemaEntry& table : schema_entries(expected, "table")) {
    if (columns_of(database, table.name).empty()) {
      throw Failure("its table {} is missing", table.name);
    }
  }
}

std::vector<std::string> columns_of(Database& database, const std::string& table, const std::string& schema) {
  return Query(database, "SELECT name FROM pragma_table_info(?, ?)").with(table, schema).all<std::string>();
}

std::string copy_sql(Database& database, const RowCopy& copy) {
  const std::vector<std::string> present =
      columns_of(database, copy.table, copy.from_schema.empty() ? copy.into_schema : copy.from_schema);
  std::vector<std::string> columns;
  std::vector<std::string> values;
  std::vector<std::string> updates;
  Query rows(database, "SELECT name, pk FROM pragma_table_info(?, ?)");
  for (rows.with(copy.table, copy.into_schema); rows.next();) {
    if (const auto column = rows.take<std::string>(); std::ranges::count(present, column) > 0) {
      columns.push_back(column);
      values.push_back(copy.replaced.contains(column) ? copy.replaced.at(column) : "x." + column);
      if (const bool is_key = rows.take<bool>(); !is_key) {
        updates.push_back(fmt::format("{0} = excluded.{0}", column));
      }
    }
  }
  if (columns.empty()) {
    return "";
  }
  const std::string action = updates.empty() ? "NOTHING" : "UPDATE SET " + join(updates);
  return fmt::format("INSERT {} INTO {}.{} ({}) SELECT {} FROM {} {}",
                     copy.on_conflict == RowCopy::OnConflict::replace ? "OR REPLACE" : "", copy.into_schema,
                     copy.table, join(columns), join(values), copy.rows,
                     copy.on_conflict == RowCopy::OnConflict::update ? "ON CONFLICT DO " + action : "");
}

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
  return rows.with(schema).all<CampaignTable, std::string, bool, bool>();
}

}  // namespace wattbench
