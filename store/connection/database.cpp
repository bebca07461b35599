#include "store/connection/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text/error.hpp"
#include "store/connection/file_guard.hpp"
#include "store/connection/query.hpp"
#include "store/connection/schema.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// SQLite keeps its log (-wal) and the log's index (-shm) beside the file that a symbolic link leads to.
fs::path side_file(const fs::path& file, const char* suffix) {
  std::error_code unreadable;
  return fs::weakly_canonical(file, unreadable) += suffix;
}

bool has_content(const fs::path& file) {
  std::error_code missing;
  return fs::file_size(file, missing) > 0 && !missing;
}

bool is_writable(const fs::path& path) { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

/// Side files take the database's permissions, so those of a read-only database would block a later writer.
bool may_make_side_files(const fs::path& file) {
  return is_writable(file) && is_writable(side_file(file, "").parent_path());
}

std::string uri_of(const fs::path& file) {
  std::string uri = "file://";
  for (const char letter : file.string()) {
    const auto byte = static_cast<unsigned char>(letter);
    uri += letter == '/' || std::isalnum(byte) != 0 ? std::string(1, letter) : fmt::format("%{:02x}", byte);
  }
  return uri;
}

}  // namespace

Database::Database(const fs::path& file, Access access)
    : Database(current_place(fs::absolute(file).lexically_normal(), access), access, Unguarded{}) {
  if (!is_read_only() && access != Access::scratch) {
    guard_ = FileGuard::find_or_make(file_);
  }
}

fs::path Database::current_place(const fs::path& file, Access access) {
  const auto guard = FileGuard::find(file);
  if (!guard) {
    return file;
  }
  if (access != Access::read_only) {
    guard->check();
  }
  return guard->file();
}

Database::Database(fs::path file, Access access, Unguarded /*tag*/)
    : file_(std::move(file)), access_(access) {
  const bool must_exist = access == Access::read_only || access == Access::existing;
  if (std::error_code unreadable; must_exist && !fs::exists(file_, unreadable) && !unreadable) {
    throw InputError("there is no database {}; name one with --db, or start with `wattbench demo`",
                     file_.string());
  }
  try {
    is_read_only() ? open_for_reading() : open_for_writing();
  } catch (const SQLite::Exception& error) {
    if (const int code = error.getErrorCode();
        code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_IOERR) {
      throw Failure("cannot open the database {} just now: {}", file_.string(), error.what());
    }
    throw InputError("cannot open the database {}: {}", file_.string(), error.what());
  }
}

Database::Database() : access_(Access::scratch) {
  connect("", SQLite::OPEN_CREATE);
  migrate(*this);
}

Database::~Database() { close(); }

fs::path Database::file() const { return guard_ ? guard_->file() : file_; }

bool Database::is_in_transaction() const { return sqlite3_get_autocommit(sql_->getHandle()) == 0; }

SQLite::Database& Database::sql() {
  std::erase_if(retired_,
                [](const auto& old) { return sqlite3_next_stmt(old->getHandle(), nullptr) == nullptr; });
  if (guard_ && !is_in_transaction() && guard_->file() != file_) {
    follow_rescue();
  }
  return *sql_;
}

void Database::follow_rescue() {
  Database successor(guard_->file(), access_, Unguarded{});
  successor.set_busy_timeout(busy_timeout_);
  // The old log must not be moved into whatever is in the old file now.
  sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  retired_.push_back(std::exchange(sql_, std::move(successor.sql_)));
  file_ = successor.file_;
}

void Database::connect(const std::string& uri, int flags) {
  // The URI's mode limits only this file, so a reader can still attach a file to write.
  sql_ = std::make_unique<SQLite::Database>(
      uri, flags | SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX | SQLite::OPEN_URI);
  set_busy_timeout(busy_timeout_);
}

void Database::open_for_writing() {
  if (std::error_code ignored; fs::exists(file_, ignored)) {
    if (!is_writable(file_)) {
      throw InputError("cannot write to the database {}: {}", file_.string(), errno_text());
    }
    // Another program may have read the file while it was read-only, and left read-only side files.
    for (const char* suffix : {"-wal", "-shm"}) {
      if (const fs::path side = side_file(file_, suffix); !is_writable(side)) {
        fs::permissions(side, fs::status(file_, ignored).permissions(), ignored);
      }
    }
  }
  connect(uri_of(file_), access_ == Access::existing ? 0 : SQLite::OPEN_CREATE);
  // Until the file is known to be ours, closing it must not fold its log into it.
  sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  if (file_format(*this) == 0 && access_ == Access::existing) {
    throw InputError("{} is empty; name another database", file_.string());
  }
  sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  sql_->exec(access_ == Access::scratch ? "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
                                        : "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  sql_->exec("PRAGMA journal_size_limit = 16777216");
  migrate(*this);
  sql_->exec("PRAGMA foreign_keys = ON");
  if (access_ == Access::streaming) {
    sql_->exec("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0");
  }
}

void Database::open_for_reading() {
  if (may_make_side_files(file_)) {
    try {
      connect_reader(LogAccess::shared_index);
      return;
    } catch (const SQLite::Exception& error) {
      // A full disk has no room for the side files.
      if (const int code = error.getErrorCode();
          code != SQLITE_IOERR && code != SQLITE_FULL && code != SQLITE_CANTOPEN) {
        throw;
      }
      sql_.reset();
    }
  }
  const fs::path log = side_file(file_, "-wal");
  if (std::error_code missing; fs::exists(log, missing) && fs::exists(side_file(file_, "-shm"), missing)) {
    connect_reader(LogAccess::read_only_index);
  } else {
    unlocked_version_ = fs::last_write_time(file_, missing);
    connect_reader(has_content(log) ? LogAccess::private_index : LogAccess::no_log);
  }
}

void Database::connect_reader(LogAccess log_access) {
  log_access_ = log_access;
  connect(reader_uri(), 0);
  if (log_access == LogAccess::private_index) {
    sql_->exec("PRAGMA locking_mode = EXCLUSIVE");
    sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  }
  if (file_format(*this) == 0) {
    throw InputError("{} is empty; name another database", file_.string());
  }
  sql_->exec("PRAGMA temp_store = MEMORY");
  shadow_schema(*this);
}

std::string Database::reader_uri() const {
  std::string uri = uri_of(file_) + "?mode=ro";
  switch (log_access_) {
    case LogAccess::read_only_index:
      return uri + "&readonly_shm=1";
    case LogAccess::private_index:
      return uri + "&vfs=unix-none";
    case LogAccess::no_log:
      return uri + "&immutable=1";
    case LogAccess::shared_index:
      break;
  }
  return uri;
}

void Database::close() {
  if (!sql_) {
    return;
  }
  if (guard_) {
    try {
      guard_->write(std::nullopt, [this] {
        // A reader that outlasts this connection cannot move the log into the file.
        if (SQLite::Database& current = sql(); access_ != Access::streaming) {
          current.tryExec("PRAGMA main.wal_checkpoint(PASSIVE)");
        }
      });
    } catch (const std::runtime_error&) {
      sqlite3_db_config(sql_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
  }
  // The guard's own connection goes first, because the last one to close tidies the log away.
  guard_.reset();
  sql_.reset();
  if (is_read_only() && log_access_ == LogAccess::shared_index && !has_content(side_file(file_, "-wal"))) {
    // SQLite removes the empty side files when the last connection closes, if that one may write.
    sqlite3* last = nullptr;
    if (sqlite3_open_v2(file_.c_str(), &last, SQLITE_OPEN_READWRITE, nullptr) == SQLITE_OK) {
      sqlite3_exec(last, "PRAGMA user_version", nullptr, nullptr, nullptr);
    }
    sqlite3_close(last);
  }
}

void Database::within(const char* begin, const std::function<void()>& work) {
  if (is_in_transaction()) {
    work();
    return;
  }
  sql().exec(begin);
  try {
    work();
    sql_->exec("COMMIT");
  } catch (...) {
    sql_->tryExec("ROLLBACK");
    throw;
  }
  if (std::error_code missing;
      unlocked_version_ && fs::last_write_time(file_, missing) != unlocked_version_) {
    throw Failure("{} was changed while it was being read; try again", file_.string());
  }
}

void Database::transaction(const std::function<void()>& work, Changes changes) {
  if (!guard_ || is_in_transaction()) {
    within(is_read_only() ? "BEGIN" : "BEGIN IMMEDIATE", work);
    return;
  }
  guard_->write(changes, [&] {
    within("BEGIN IMMEDIATE", [&] {
      work();
      guard_->refuse_if_overwritten();
    });
  });
}

void Database::reading(const std::function<void()>& work) { within("BEGIN", work); }

void Database::prepare_to_change(const std::vector<std::string>& tables) {
  if (is_read_only()) {
    shadow_schema(*this, tables);
    has_private_frames_ |= std::ranges::count(tables, "frames") > 0;
  }
}

bool Database::shares_readings() const {
  return !has_private_frames_ && sqlite3_txn_state(sql_->getHandle(), "main") != SQLITE_TXN_WRITE;
}

bool Database::try_checkpoint() {
  bool is_done = false;
  try {
    const auto checkpoint = [&] {
      is_done = sql().tryExec("PRAGMA main.wal_checkpoint(PASSIVE)") == SQLITE_OK;
    };
    guard_ ? guard_->write(std::nullopt, checkpoint) : checkpoint();
  } catch (const std::runtime_error&) {
    return false;
  }
  return is_done;
}

void Database::set_checkpoints_on_commit(bool enabled) {
  constexpr int default_pages = 1000;
  sqlite3_wal_autocheckpoint(sql_->getHandle(), enabled ? default_pages : 0);
}

void Database::set_busy_timeout(Nanoseconds busy_timeout) {
  busy_timeout_ = busy_timeout;
  sql_->setBusyTimeout(static_cast<int>(busy_timeout / 1ms));
}

Attachment::Attachment(Database& database, std::string schema, const fs::path& file)
    : database_(database), schema_(std::move(schema)) {
  Query(database, "ATTACH ? AS ?").run(uri_of(fs::absolute(file)), schema_);
}

Attachment::Attachment(Database& database, std::string schema, const Database& reader)
    : database_(database), schema_(std::move(schema)) {
  if (reader.log_access_ == Database::LogAccess::private_index) {
    // Only the default for files that are attached later is meant to change.
    database.sql().exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA main.locking_mode = NORMAL");
  }
  Query(database, "ATTACH ? AS ?").run(reader.reader_uri(), schema_);
}

Attachment::~Attachment() {
  database_.sql().tryExec("DETACH " + schema_);
  database_.sql().tryExec("PRAGMA locking_mode = NORMAL");
}

bool may_pass(const std::exception& error) {
  // SQLite reports an exhausted quota, and a log that cannot grow, as an I/O error.
  constexpr std::array passing_codes{SQLITE_FULL, SQLITE_IOERR, SQLITE_BUSY, SQLITE_PROTOCOL};
  const auto* from_sqlite = dynamic_cast<const SQLite::Exception*>(&error);
  return from_sqlite != nullptr && std::ranges::count(passing_codes, from_sqlite->getErrorCode()) > 0;
}

}  // namespace wattbench
