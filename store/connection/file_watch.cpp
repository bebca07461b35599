#include "store/connection/file_watch.hpp"

#include <poll.h>
#include <sqlite3.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

namespace wattbench {
namespace {

/// SQLite's own handle of the file or its log. Closing another descriptor of the file, or of the log's index,
/// would drop every lock that this process holds on it.
sqlite3_file* handle_of(const SQLite::Database& sql, int which) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(sql.getHandle(), "main", which, static_cast<void*>(&file));
  return file;
}

}  // namespace

bool FileWatch::Name::has_moved() const {
  struct stat found{};
  return stat(path.c_str(), &found) == 0 ? found.st_dev != device || found.st_ino != inode
                                         : errno == ENOENT || errno == ENOTDIR;
}

void FileWatch::switch_to(const std::filesystem::path& file) {
  const std::filesystem::path real = std::filesystem::canonical(file);
  constexpr int busy_timeout_ms = 10'000;
  SQLite::Database sql(real.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
  sqlite3_db_config(sql.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // Reading opens the log.
  sql.exec("PRAGMA user_version");
  sql_.emplace(std::move(sql));

  names_.clear();
  for (const char* suffix : {"", "-wal", "-shm"}) {
    const std::string path = real.string() + suffix;
    if (struct stat found{}; stat(path.c_str(), &found) == 0) {
      names_.push_back({path, found.st_dev, found.st_ino});
    }
  }
  for (const int watch : watches_) {
    inotify_rm_watch(events_.get(), watch);
  }
  // Deleting or replacing the file changes its count of links, which is an attribute.
  watches_ = {
      inotify_add_watch(events_.get(), real.c_str(), IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE_SELF),
      inotify_add_watch(events_.get(), real.parent_path().c_str(), IN_MOVE_SELF)};
  settled_checkpoint_.reset();
  inspect();
}

std::optional<FileWatch::Checkpoint> FileWatch::last_checkpoint() const {
  // The layout of the log's index is part of SQLite's file format: https://sqlite.org/walformat.html
  constexpr int block_bytes = 32768;
  constexpr std::size_t salt_offset = 32;
  constexpr std::size_t moved_offset = 96;
  constexpr std::size_t attempted_offset = 128;
  sqlite3_file* file = handle_of(*sql_, SQLITE_FCNTL_FILE_POINTER);
  volatile void* index = nullptr;
  if (names_.size() < 3 || file->pMethods->xShmMap(file, 0, block_bytes, 0, &index) != SQLITE_OK ||
      index == nullptr) {
    return std::nullopt;
  }
  const auto word_at = [&](std::size_t offset) -> std::uint32_t {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return static_cast<volatile std::uint32_t*>(index)[offset / sizeof(std::uint32_t)];
  };
  const Checkpoint checkpoint{
      {word_at(salt_offset), word_at(salt_offset + 4)}, word_at(moved_offset), word_at(attempted_offset)};
  return checkpoint.frames_moved == checkpoint.frames_attempted ? std::optional(checkpoint) : std::nullopt;
}

bool FileWatch::take_events() {
  if (watches_.front() < 0) {
    // The user has run out of inotify watches, so the time of the last write stands in.
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(names_.front().path, missing);
    return !missing && !names_.front().has_moved() && std::exchange(last_written_, written) != written;
  }
  bool was_written = false;
  alignas(inotify_event) std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(events_.get(), bytes.data(), bytes.size())) > 0;) {
    for (const char* next = bytes.data(); next < bytes.data() + count;) {
      const auto* event = reinterpret_cast<const inotify_event*>(next);
      was_written |= event->wd == watches_.front() && (event->mask & IN_MODIFY) != 0;
      was_closed_ |= (event->mask & IN_CLOSE_WRITE) != 0;
      next += sizeof(inotify_event) + event->len;
    }
  }
  return was_written;
}

FileWatch::Fate FileWatch::inspect() {
  // SQLite writes to the file only during a checkpoint. So if none has been under way from before the last
  // reading of the events until after this one, then a write was another program's.
  const auto earlier = std::exchange(settled_checkpoint_, last_checkpoint());
  if (take_events() && earlier && earlier == last_checkpoint()) {
    return Fate::overwritten;
  }
  if (settled_checkpoint_ != last_checkpoint()) {
    settled_checkpoint_.reset();
  }
  return std::ranges::any_of(names_, &Name::has_moved) ? Fate::moved : Fate::in_place;
}

void FileWatch::await_change(bool is_brief, const std::stop_token& stop) const {
  constexpr int brief_ms = 200;
  const FileDescriptor stopped(eventfd(0, EFD_CLOEXEC));
  const std::stop_callback on_stop(stop, [&] { eventfd_write(stopped.get(), 1); });
  std::array<pollfd, 2> waited{{{events_.get(), POLLIN, 0}, {stopped.get(), POLLIN, 0}}};
  poll(waited.data(), waited.size(), is_brief || !stopped.is_open() ? brief_ms : -1);
}

void FileWatch::unlink_log() const {
  for (std::size_t index = 1; index < names_.size(); ++index) {
    if (!names_[index].has_moved()) {
      unlink(names_[index].path.c_str());
    }
  }
}

void FileWatch::empty_log() {
  if (sqlite3_file* log = handle_of(*sql_, SQLITE_FCNTL_JOURNAL_POINTER); log != nullptr && log->pMethods) {
    log->pMethods->xTruncate(log, 0);
  }
}

}  // namespace wattbench
