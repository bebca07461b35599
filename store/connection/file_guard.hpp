#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <stop_token>
#include <string>

#include "base/text/error.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

class FileWatch;
class Standby;

/// Keeps a process's data from being lost with its database. If the file is deleted, renamed or replaced,
/// the guard saves the data to a new file, and the process's connections go on there. They share one guard
/// for each file. Thread-safe.
class FileGuard {
 public:
  /// The guard of the database that was opened by this absolute name, while any writer has it open.
  static std::shared_ptr<FileGuard> find(const std::filesystem::path& file);
  static std::shared_ptr<FileGuard> find_or_make(const std::filesystem::path& file);

  explicit FileGuard(const std::filesystem::path& file);
  ~FileGuard();

  /// The file that holds the data now.
  [[nodiscard]] std::filesystem::path file() const;
  /// What happened to the file and where the data went, if it has been rescued.
  [[nodiscard]] std::optional<std::string> rescue_note() const;

  /// While the result lives, a thread watches the file between writes, and what this process records is
  /// also kept in a temporary file, so that it survives even if the database is overwritten.
  [[nodiscard]] std::shared_ptr<void> protect_recordings(Notice notice);
  /// Saves those recordings to a new file, because the database cannot be written. `event` completes a
  /// sentence that begins with the file's name. Throws Failure if no folder has room.
  void rescue_recordings(const std::string& event);

 private:
  friend class Database;

  /// What has happened to the file. `restored` is an overwrite through SQLite, which takes care of the log.
  enum class Loss : std::uint8_t { moved, overwritten, restored };

  /// Rescues the data if the file has gone, and throws Failure if that fails. Call it outside `write`.
  void check();
  /// Runs `work`, which changes the file. No rescue happens meanwhile.
  void write(std::optional<Database::Changes> changes, const std::function<void()>& work);
  /// Throws Failure if a commit would now damage another file's content.
  void refuse_if_overwritten();

  void note_any_loss();
  void rescue(const std::string& event);
  void watch_until(const std::stop_token& stop);

  const std::filesystem::path first_name_;
  /// Writers share this lock, and a rescue holds it alone. It is taken before `state_mutex_`.
  std::shared_timed_mutex write_mutex_;

  std::mutex state_mutex_;
  std::unique_ptr<FileWatch> watch_;
  std::unique_ptr<Standby> standby_;
  std::optional<Loss> loss_;
  Notice notice_;

  /// A rescue may take minutes, and reading the name or the note must not wait for it.
  mutable std::mutex name_mutex_;
  std::filesystem::path file_;
  std::optional<std::string> rescue_note_;
};

}  // namespace wattbench
