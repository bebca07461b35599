#include "store/connection/file_guard.hpp"

#include <SQLiteCpp/Backup.h>
#include <fcntl.h>
#include <sqlite3.h>

#include <cstdlib>
#include <thread>
#include <vector>

#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "store/connection/file_watch.hpp"
#include "store/connection/standby.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

struct GuardRegistry {
  std::recursive_mutex mutex;
  std::vector<std::weak_ptr<FileGuard>> guards;
};

GuardRegistry& guard_registry() {
  static GuardRegistry registry;
  return registry;
}

void print_notice(const std::string& notice) { fmt::print(stderr, "{}\n", notice); }

/// The database's own folder comes first. The others are for when that is full or cannot be made again.
std::vector<fs::path> rescue_folders(const fs::path& database) {
  std::error_code ignored;
  fs::create_directories(database.parent_path(), ignored);
  std::vector<fs::path> folders{database.parent_path(), fs::current_path(ignored)};
  if (const char* home = secure_getenv("HOME")) {
    folders.emplace_back(home);
  }
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

/// Makes the first of `a.rescued.db`, `a.rescued-2.db` and so on that does not exist, for the database
/// `a.db`.
fs::path make_rescue_file(const fs::path& folder, const fs::path& database) {
  for (int number = 1;; ++number) {
    fs::path file = folder / fmt::format("{}.rescued{}.db", database.stem().string(),
                                         number == 1 ? "" : fmt::format("-{}", number));
    // The same permissions as SQLite gives a new database.
    if (FileDescriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)).is_open()) {
      return file;
    }
    if (errno != EEXIST) {
      throw Failure("cannot make {}: {}", file.string(), errno_text());
    }
  }
}

fs::path save_copy(SQLite::Database& source, const fs::path& folder, const fs::path& database) {
  fs::path file = make_rescue_file(folder, database);
  try {
    SQLite::Database copy(file.string(), SQLite::OPEN_READWRITE);
    if (SQLite::Backup(copy, source).executeStep() != SQLITE_DONE) {
      throw Failure("the database is busy");
    }
    // The last statement makes the log's index, which a nearly full disk may have no room for.
    copy.exec("PRAGMA journal_mode = WAL; PRAGMA user_version");
  } catch (const std::runtime_error&) {
    for (const char* suffix : {"", "-wal", "-shm"}) {
      unlink((file.string() + suffix).c_str());
    }
    throw;
  }
  return file;
}

}  // namespace

std::shared_ptr<FileGuard> FileGuard::find(const fs::path& file) {
  GuardRegistry& registry = guard_registry();
  const std::lock_guard lock(registry.mutex);
  std::erase_if(registry.guards, [](const auto& entry) { return entry.expired(); });
  for (const auto& entry : registry.guards) {
    if (auto guard = entry.lock(); guard && (guard->first_name_ == file || guard->file() == file)) {
      return guard;
    }
  }
  return nullptr;
}

std::shared_ptr<FileGuard> FileGuard::find_or_make(const fs::path& file) {
  GuardRegistry& registry = guard_registry();
  const std::lock_guard lock(registry.mutex);
  auto guard = find(file);
  if (!guard) {
    registry.guards.emplace_back(guard = std::make_shared<FileGuard>(file));
  }
  return guard;
}

FileGuard::FileGuard(const fs::path& file)
    : first_name_(file), watch_(std::make_unique<FileWatch>(file)), notice_(print_notice), file_(file) {}

FileGuard::~FileGuard() = default;

fs::path FileGuard::file() const {
  const std::lock_guard lock(name_mutex_);
  return file_;
}

std::optional<std::string> FileGuard::rescue_note() const {
  const std::lock_guard lock(name_mutex_);
  return rescue_note_;
}

std::shared_ptr<void> FileGuard::protect_recordings(Notice notice) {
  const std::lock_guard lock(state_mutex_);
  standby_ = std::make_unique<Standby>(file());
  notice_ = std::move(notice);
  // The log of a killed process looks like a checkpoint under way, until one has been made.
  if (!watch_->is_settled()) {
    watch_->sql().tryExec("PRAGMA wal_checkpoint(PASSIVE)");
  }
  const auto watcher =
      std::make_shared<std::jthread>([this](const std::stop_token& stop) { watch_until(stop); });
  return {this, [watcher](FileGuard* self) {
            *watcher = {};
            const std::lock_guard held(self->state_mutex_);
            self->standby_.reset();
            self->notice_ = print_notice;
          }};
}

void FileGuard::watch_until(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      check();
    } catch (const std::runtime_error&) {
      // The next write tries the rescue again, and reports why it fails.
      try_sleep_for(10s, stop);
    }
    std::unique_lock lock(state_mutex_);
    if (watch_->take_closing() && !loss_) {
      // `wattbench mark` writes from another process.
      standby_->update(Database::Changes::any);
    }
    const bool is_brief = !watch_->is_settled() && !loss_;
    lock.unlock();
    watch_->await_change(is_brief, stop);
  }
}

void FileGuard::note_any_loss() {
  const FileWatch::Fate fate = watch_->inspect();
  if (fate == FileWatch::Fate::overwritten) {
    loss_ = Loss::overwritten;
    watch_->unlink_log();
  } else if (fate == FileWatch::Fate::moved && !loss_) {
    loss_ = Loss::moved;
    watch_->unlink_log();
  } else if (!loss_ && standby_ && standby_->was_original_restored()) {
    loss_ = Loss::restored;
  }
}

void FileGuard::check() {
  {
    const std::lock_guard lock(state_mutex_);
    note_any_loss();
    if (!loss_) {
      return;
    }
  }
  const std::unique_lock no_writers(write_mutex_, 2min);
  const std::lock_guard lock(state_mutex_);
  if (!no_writers) {
    throw Failure("{} has gone, and is still being written", file().string());
  }
  if (loss_) {
    rescue(loss_ == Loss::moved ? "was deleted, renamed or replaced" : "was overwritten");
  }
}

void FileGuard::rescue_recordings(const std::string& event) {
  const std::scoped_lock locks(write_mutex_, state_mutex_);
  rescue(event);
}

void FileGuard::rescue(const std::string& event) {
  if (loss_ == Loss::overwritten) {
    watch_->empty_log();
  } else {
    // A renamed file has no log under its new name, so it needs what is in the old one.
    watch_->sql().tryExec("PRAGMA wal_checkpoint(PASSIVE)");
  }
  std::vector<std::pair<SQLite::Database*, const char*>> sources;
  if (loss_ == Loss::moved) {
    sources.emplace_back(&watch_->sql(), "All its data is");
  }
  if (standby_) {
    sources.emplace_back(&standby_->sql(),
                         "The campaigns of this process, and its other readings of the last 24 hours, are");
  }
  std::string obstacle = "run the command again";
  for (const auto& [source, content] : sources) {
    for (const fs::path& folder : rescue_folders(first_name_)) {
      fs::path saved;
      try {
        saved = save_copy(*source, folder, first_name_);
      } catch (const std::runtime_error& error) {
        obstacle = fmt::format("its data cannot be saved elsewhere: {}", error.what());
        continue;
      }
      const std::string note = fmt::format("{} {}. {} saved in {}, which is used from now on.",
                                           file().string(), event, content, saved.string());
      notice_(note);
      watch_->switch_to(saved);
      if (standby_) {
        standby_->switch_to(saved);
      }
      loss_.reset();
      const std::lock_guard lock(name_mutex_);
      file_ = saved;
      rescue_note_ = note;
      return;
    }
  }
  throw Failure("{} {}; {}", file().string(), event, obstacle);
}

void FileGuard::refuse_if_overwritten() {
  const std::lock_guard lock(state_mutex_);
  note_any_loss();
  if (loss_ && loss_ != Loss::moved) {
    throw Failure("{} was overwritten while it was being written", file().string());
  }
}

void FileGuard::write(std::optional<Database::Changes> changes, const std::function<void()>& work) {
  check();
  std::shared_lock writing(write_mutex_);
  work();
  std::unique_lock lock(state_mutex_);
  note_any_loss();
  if (standby_ && changes && loss_.value_or(Loss::moved) == Loss::moved) {
    standby_->update(*changes);
  }
  // A recorder must not take a commit for failed, and its next write will rescue the data anyway.
  const bool must_rescue = loss_ && !standby_;
  lock.unlock();
  writing.unlock();
  if (must_rescue) {
    check();
  }
}

}  // namespace wattbench
