#include "workloads/mark_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/error.hpp"
#include "core/signals.hpp"

namespace wattbench {

MarkFile::MarkFile(std::filesystem::path path, std::function<void()> on_opened) : path_(std::move(path)) {
  unlink(path_.c_str());
  if (mkfifo(path_.c_str(), S_IRUSR | S_IWUSR) != 0) {
    throw Failure("cannot make {}: {}", path_.string(), errno_text());
  }
  listener_ = std::jthread([this, on_opened = std::move(on_opened)](const std::stop_token& stop) {
    pipe_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    is_opened_ = true;
    if (!stop.stop_requested()) {
      on_opened();
    }
  });
}

MarkFile::~MarkFile() {
  listener_.request_stop();
  // Only a reader ends the listener's wait.
  const FileDescriptor reader(is_opened_ ? -1 : open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  listener_.join();
}

bool MarkFile::release(const std::string& text) {
  bool is_written = false;
  // SIGPIPE cannot be ignored instead, since the programs measured would inherit that.
  std::jthread([&] {
    block_signals({SIGPIPE});
    is_written = write(pipe_.get(), text.data(), text.size()) > 0;
    pipe_ = FileDescriptor();
  }).join();
  return is_written;
}

}  // namespace wattbench
