#include "workloads/tasks/mark_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "base/text/error.hpp"

namespace wattbench {
namespace {

Nanoseconds read_mark(const char* variable) {
  double seconds = 0;
  if (const char* path = std::getenv(variable)) {
    std::ifstream(path) >> seconds;
  }
  return from_seconds(seconds);
}

bool await_input(const FileDescriptor& file, int timeout_ms) {
  pollfd watched{.fd = file.get(), .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, timeout_ms)) > 0;
}

}  // namespace

Nanoseconds begin_region() { return read_mark(region_start_variable); }

void end_region() { read_mark(region_stop_variable); }

MarkFile::MarkFile(const std::filesystem::path& path, std::function<void()> on_use)
    : uses_(inotify_init1(IN_CLOEXEC)) {
  const auto check = [&](bool has_succeeded) {
    if (!has_succeeded) {
      throw Failure("cannot make and watch {}: {}", path.string(), errno_text());
    }
  };
  check(uses_.is_open());
  // The pipe takes its name only when it is ready, so that a program never finds the path missing or
  // unwatched.
  const std::string draft = path.string() + ".new";
  check(mkfifo(draft.c_str(), S_IRUSR | S_IWUSR) == 0);
  reader_ = FileDescriptor(open(draft.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  writer_ = FileDescriptor(open(draft.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  const int watch = inotify_add_watch(uses_.get(), draft.c_str(), IN_OPEN | IN_ATTRIB);
  check(writer_.is_open() && watch >= 0 && rename(draft.c_str(), path.c_str()) == 0);
  listener_ = std::jthread([this, watch, on_use = std::move(on_use)](const std::stop_token& stop) {
    // Removing the watch queues an event, which ends the wait.
    const std::stop_callback wake(stop, [this, watch] { inotify_rm_watch(uses_.get(), watch); });
    if (await_input(uses_, -1) && !stop.stop_requested()) {
      on_use();
    }
  });
}

bool MarkFile::is_used() const { return await_input(uses_, 0); }

void MarkFile::release(const std::string& text) {
  if (unread_bytes() == 0 && write(writer_.get(), text.data(), text.size()) > 0) {
    released_bytes_ = text.size();
  }
  writer_ = FileDescriptor();
}

bool MarkFile::was_read() const { return unread_bytes() < released_bytes_; }

std::size_t MarkFile::unread_bytes() const {
  int bytes = 0;
  ioctl(reader_.get(), FIONREAD, &bytes);
  return static_cast<std::size_t>(bytes);
}

}  // namespace wattbench
