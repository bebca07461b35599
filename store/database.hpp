#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "core/time.hpp"

namespace SQLite {
class Database;
}

namespace wattbench {

/// One connection to a wattbench file, for one thread at a time.
class Database {
 public:
  enum class Access : std::uint8_t {
    /// The file must exist.
    existing,
    /// Every commit reaches the drive before it returns, and takes all earlier ones with it.
    durable,
    /// Commits survive a killed process, and never wait for the drive unless `try_checkpoint` is called.
    streaming,
    /// For a file that is made in one go, and is worthless if that fails.
    scratch,
  };

  /// Migrates an older file. Refuses a newer or foreign one, untouched, with an InputError.
  Database(const std::filesystem::path& file, Access access);
  ~Database();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// All of it or, if it throws, none. Inside another, it joins that one.
  void transaction(const std::function<void()>& work);
  /// Sees the file as of one moment.
  void reading(const std::function<void()>& work);

  /// Moves the write-ahead log into the file, as far as readers allow.
  bool try_checkpoint();
  /// Whether a commit also does that when the log is long. The next write after one waits for the drive.
  void set_checkpoints_on_commit(bool enabled);
  /// How long to wait for another writer.
  void set_patience(Nanoseconds patience);

  /// For the files of this folder only.
  [[nodiscard]] SQLite::Database& sql() { return *sql_; }

 private:
  void within(const char* begin, const std::function<void()>& work);
  void migrate(Access access);

  std::filesystem::path file_;
  std::unique_ptr<SQLite::Database> sql_;
};

}  // namespace wattbench
