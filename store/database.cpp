#include "store/database.hpp"

#include <sqlite3.h>

#include <array>

#include "core/error.hpp"
#include "store/query.hpp"

namespace wattbench {
namespace {

/// "Watt"
constexpr int application_id = 0x57617474;

/// A file's format version is the number of these that it has had. Never edit one that has been released.
constexpr std::array migrations{
#include "schema/001_initial.sql.inc"
};
constexpr int newest_version = migrations.size();

int format_version(Database& database) {
  SQLite::Database& sql = database.sql();
  const int version = sql.execAndGet("PRAGMA user_version").getInt();
  const bool is_empty = sql.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
  if (sql.execAndGet("PRAGMA application_id").getInt() != application_id && (!is_empty || version != 0)) {
    throw InputError("{} is not a wattbench database; name another file", database.file().string());
  }
  if (version > newest_version) {
    throw InputError(
        "{} has format {}, which is newer than this wattbench's {}; upgrade wattbench to open it",
        database.file().string(), version, newest_version);
  }
  return version;
}

}  // namespace

// An absolute path, so that SQLite does not take a name such as ":memory:" or "file:x" for an instruction.
Database::Database(const std::filesystem::path& file, Access access)
    : file_(std::filesystem::absolute(file).lexically_normal()) {
  if (std::error_code unreadable;
      access == Access::existing && !std::filesystem::exists(file_, unreadable) && !unreadable) {
    throw InputError("there is no database {}; name one with --db, or start with `wattbench demo`",
                     file_.string());
  }
  try {
    sql_ = std::make_unique<SQLite::Database>(file_.string(),
                                              SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX |
                                                  (access == Access::existing ? 0 : SQLite::OPEN_CREATE));
    set_patience(10s);
    // Until the file is known to be ours, closing it must not fold its log into it.
    sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    migrate(access);
    sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    if (access != Access::scratch) {
      sql_->exec(access == Access::streaming ? "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0"
                                             : "PRAGMA synchronous = FULL");
    }
    sql_->exec("PRAGMA journal_size_limit = 16777216");
  } catch (const SQLite::Exception& error) {
    if (const int code = error.getErrorCode();
        code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_IOERR) {
      throw Failure("cannot open the database {} just now: {}", file_.string(), error.what());
    }
    throw InputError("cannot open the database {}: {}", file_.string(), error.what());
  }
}

Database::~Database() = default;

void Database::migrate(Access access) {
  int version = 0;
  reading([&] { version = format_version(*this); });
  if (access == Access::existing && version == 0) {
    throw InputError("{} is empty; name another database", file_.string());
  }
  if (access == Access::scratch) {
    sql_->exec("PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF");
  } else if (access != Access::existing) {
    sql_->exec("PRAGMA journal_mode = WAL");
  }
  if (version < newest_version) {
    transaction([this] {
      // Another process may have got there first.
      for (int applied = format_version(*this); applied < newest_version; ++applied) {
        sql_->exec(migrations.at(static_cast<std::size_t>(applied)));
      }
      sql_->exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                             newest_version));
    });
  }
}

void Database::within(const char* begin, const std::function<void()>& work) {
  if (sqlite3_get_autocommit(sql_->getHandle()) == 0) {
    work();
    return;
  }
  sql_->exec(begin);
  try {
    work();
    sql_->exec("COMMIT");
  } catch (...) {
    sql_->tryExec("ROLLBACK");
    throw;
  }
}

void Database::transaction(const std::function<void()>& work) { within("BEGIN IMMEDIATE", work); }

void Database::reading(const std::function<void()>& work) { within("BEGIN", work); }

bool Database::try_checkpoint() { return sql_->tryExec("PRAGMA wal_checkpoint(PASSIVE)") == SQLITE_OK; }

void Database::set_checkpoints_on_commit(bool enabled) {
  constexpr int default_pages = 1000;
  sqlite3_wal_autocheckpoint(sql_->getHandle(), enabled ? default_pages : 0);
}

void Database::set_patience(Nanoseconds patience) { sql_->setBusyTimeout(static_cast<int>(patience / 1ms)); }

}  // namespace wattbench
