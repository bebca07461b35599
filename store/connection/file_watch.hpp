#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/inotify.h>
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "base/os/file_descriptor.hpp"

// Private to this folder.
namespace wattbench {

/// Tells whether a database is still the file that was opened. SQLite itself goes on writing to a file that
/// has been deleted, and applies its write-ahead log to any file that takes the name.
class FileWatch {
 public:
  enum class Fate : std::uint8_t {
    in_place,
    /// The name of the file, or of its log, no longer leads to it. Open connections still read it whole.
    moved,
    /// Something other than SQLite, such as `cp`, has written into it. Its old content is gone.
    overwritten,
  };

  explicit FileWatch(const std::filesystem::path& file) { switch_to(file); }

  /// Watches another file from now on. It must be a database in write-ahead log mode.
  void switch_to(const std::filesystem::path& file);

  Fate inspect();
  /// Whether another program has closed the file, and so may have changed it, since this was last asked.
  bool take_closing() { return std::exchange(was_closed_, false); }
  /// False while the log is being moved into the file. Inspect it again soon, as no event marks the end of
  /// that.
  [[nodiscard]] bool is_settled() const { return settled_checkpoint_.has_value(); }
  /// Sleeps until something happens to the file, or briefly if `is_brief`. It may run beside the other
  /// methods.
  void await_change(bool is_brief, const std::stop_token& stop) const;

  /// Removes the names of the log and its index, so that they are not applied to another file of this name.
  void unlink_log() const;
  /// Empties the log, so that no connection which is still open can move it into the file.
  void empty_log();

  /// A connection to the file that is being watched, wherever that has gone.
  [[nodiscard]] SQLite::Database& sql() { return *sql_; }

 private:
  struct Name {
    std::filesystem::path path;
    dev_t device = 0;
    ino_t inode = 0;

    [[nodiscard]] bool has_moved() const;
  };

  /// How far the log has been moved into the file. SQLite changes this whenever it writes to the file.
  struct Checkpoint {
    std::array<std::uint32_t, 2> log_salt{};
    std::uint32_t frames_moved = 0;
    std::uint32_t frames_attempted = 0;

    bool operator==(const Checkpoint&) const = default;
  };

  /// Gives nothing while a checkpoint is under way.
  [[nodiscard]] std::optional<Checkpoint> last_checkpoint() const;
  /// Takes the waiting events, and returns whether the file was written.
  bool take_events();

  const FileDescriptor events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  std::array<int, 2> watches_{-1, -1};
  std::optional<SQLite::Database> sql_;
  /// The file first, and then its log and the log's index.
  std::vector<Name> names_;
  std::optional<Checkpoint> settled_checkpoint_;
  std::filesystem::file_time_type last_written_;
  bool was_closed_ = false;
};

}  // namespace wattbench
