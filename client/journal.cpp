#include "client/journal.hpp"

#include <fcntl.h>
#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "daemon/api/messages/status.hpp"

namespace wattbench {
namespace {

std::string journal_of(const std::filesystem::path& database) { return database.string() + ".events"; }

class JournalReader {
 public:
  explicit JournalReader(const std::filesystem::path& database)
      : file_(open(journal_of(database).c_str(), O_RDONLY | O_CLOEXEC)) {}

  [[nodiscard]] std::optional<int> writer() const {
    struct flock lock{.l_type = F_RDLCK};
    return fcntl(file_.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? std::optional(lock.l_pid)
                                                                             : std::nullopt;
  }

  /// Those that are new and whole, with only the last progress among them.
  std::vector<Json> read_events() {
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = read(file_.get(), bytes.data(), bytes.size())) > 0;) {
      unread_.append(bytes.data(), static_cast<std::size_t>(count));
    }
    const std::vector<std::string> lines =
        split(std::string_view(unread_).substr(0, unread_.rfind('\n') + 1), '\n');
    unread_.erase(0, unread_.rfind('\n') + 1);
    std::vector<Json> events;
    for (const std::string& line : lines) {
      Json event = Json::parse(line, nullptr, false);
      if (event.contains("progress")) {
        std::erase_if(events, [](const Json& earlier) { return earlier.contains("progress"); });
      }
      if (event.contains("event")) {
        events.push_back(std::move(event));
      }
    }
    return events;
  }

 private:
  FileDescriptor file_;
  std::string unread_;
};

}  // namespace

Journal::Journal(const std::filesystem::path& database, std::int64_t campaign) {
  const std::string name = journal_of(database);
  unlink(name.c_str());
  file_ = FileDescriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666));
  if (const struct flock lock{.l_type = F_WRLCK};
      !file_.is_open() || fcntl(file_.get(), F_SETLK, &lock) != 0) {
    throw Failure("cannot make {}: {}", name, errno_text());
  }
  add(to_text({{"event", "queued"}, {"campaign", campaign}, {"ahead", 0}}));
}

void Journal::add(const std::string& event_json) const {
  const std::string line = event_json + "\n";
  [[maybe_unused]] const ssize_t written = write(file_.get(), line.data(), line.size());
}

std::optional<BackgroundRun> background_run(const std::filesystem::path& database) {
  JournalReader journal(database);
  const std::vector<Json> events = journal.read_events();
  if (events.empty() || !events.front().contains("campaign")) {
    return std::nullopt;
  }
  BackgroundRun run{events.front().at("campaign"), journal.writer()};
  for (const Json& event : events) {
    if (run.pid && event.contains("progress")) {
      run.progress = progress_from(event.at("progress"));
    }
  }
  return run;
}

void follow_journal(const std::filesystem::path& database,
                    const std::function<void(std::string_view)>& on_event) {
  const FileDescriptor changes(inotify_init1(IN_CLOEXEC));
  if (inotify_add_watch(changes.get(), journal_of(database).c_str(), IN_MODIFY | IN_CLOSE_WRITE) < 0) {
    throw Failure("cannot follow {}: {}", journal_of(database), errno_text());
  }
  JournalReader journal(database);
  std::array<char, sizeof(inotify_event) + NAME_MAX + 1> change{};
  bool is_alive = true;
  do {
    is_alive = journal.writer().has_value();
    for (const Json& event : journal.read_events()) {
      on_event(to_text(event));
    }
  } while (is_alive && TEMP_FAILURE_RETRY(read(changes.get(), change.data(), change.size())) > 0);
}

}  // namespace wattbench
