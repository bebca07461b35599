#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"

namespace SQLite {
class Database;
}

namespace wattbench {

class FileGuard;

/// One connection to a wattbench file, for one thread at a time. If the file of a `durable`, `existing` or
/// `streaming` connection is deleted, renamed or replaced, the connection goes on in a rescued copy.
class Database {
 public:
  enum class Access : std::uint8_t {
    /// The file must exist, and is never changed. It may be of an older format, in a read-only folder or on a
    /// full disk.
    read_only,
    /// Like `durable`, but the file must exist.
    existing,
    /// Every commit reaches the drive before it returns, and takes all earlier ones with it.
    durable,
    /// Commits survive a killed process, and never wait for the drive unless `try_checkpoint` is called.
    streaming,
    /// The file is written in one go without a journal, and is worthless if that fails.
    scratch,
  };

  /// What a transaction may change. The standby copy has less to do after one that only adds readings.
  enum class Changes : std::uint8_t { any, new_readings };

  /// A writer migrates an older file. A newer or foreign file is refused, untouched, with an InputError.
  Database(const std::filesystem::path& file, Access access);
  /// An empty database in a temporary file without a name.
  Database();
  ~Database();

  /// The file that holds the data now. A rescue changes it.
  [[nodiscard]] std::filesystem::path file() const;
  /// Null for a read-only or scratch connection.
  [[nodiscard]] FileGuard* guard() const { return guard_.get(); }
  [[nodiscard]] bool is_read_only() const { return access_ == Access::read_only; }

  /// Commits all of `work`'s changes, or none if it throws. A nested transaction joins the outer one.
  void transaction(const std::function<void()>& work, Changes changes = Changes::any);
  /// Runs `work` in a deferred transaction, so that it sees the file as of one moment.
  void reading(const std::function<void()>& work);

  /// Lets this connection change these tables. A read-only connection gets copies of them in memory.
  void prepare_to_change(const std::vector<std::string>& tables);
  /// Whether another connection would read the same frames and samples as this one.
  [[nodiscard]] bool shares_readings() const;

  /// Moves the write-ahead log into the file, as far as readers allow.
  bool try_checkpoint();
  /// Sets whether a commit makes a checkpoint when the log is long. The next write then waits for the drive.
  void set_checkpoints_on_commit(bool enabled);
  /// Sets how long to wait for another writer. The default is a minute.
  void set_busy_timeout(Nanoseconds busy_timeout);

  /// Only the store uses the raw connection.
  [[nodiscard]] SQLite::Database& sql();

 private:
  friend class Attachment;

  /// How a reader gets at the write-ahead log, which SQLite indexes in the file FILE-shm.
  enum class LogAccess : std::uint8_t { shared_index, read_only_index, private_index, no_log };

  struct Unguarded {};

  /// Where this process has the data of the database `file`.
  static std::filesystem::path current_place(const std::filesystem::path& file, Access access);
  Database(std::filesystem::path file, Access access, Unguarded tag);

  void connect(const std::string& uri, int flags);
  void open_for_writing();
  void open_for_reading();
  void connect_reader(LogAccess log_access);
  [[nodiscard]] std::string reader_uri() const;
  void follow_rescue();
  [[nodiscard]] bool is_in_transaction() const;
  void close();
  void within(const char* begin, const std::function<void()>& work);

  std::filesystem::path file_;
  Access access_;
  LogAccess log_access_ = LogAccess::shared_index;
  /// When the file was last written, if it is read without locks and so must not change.
  std::optional<std::filesystem::file_time_type> unlocked_version_;
  bool has_private_frames_ = false;
  Nanoseconds busy_timeout_ = 1min;
  std::shared_ptr<FileGuard> guard_;
  std::unique_ptr<SQLite::Database> sql_;
  /// The connections from before a rescue are kept while prepared statements refer to them.
  std::vector<std::unique_ptr<SQLite::Database>> retired_;
};

/// Makes another file's tables visible to a connection as `schema`, while this lives. Make it outside any
/// transaction.
class Attachment {
 public:
  /// Attaches a file for writing.
  Attachment(Database& database, std::string schema, const std::filesystem::path& file);
  /// Attaches, for reading, the file that `reader` has open.
  Attachment(Database& database, std::string schema, const Database& reader);
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment();

 private:
  Database& database_;
  std::string schema_;
};

/// Whether a write that threw this error could succeed later: the disk is full or failing, or another
/// program holds the lock. A broken constraint or a damaged file gives the same error every time.
bool may_pass(const std::exception& error);

}  // namespace wattbench
