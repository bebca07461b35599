#include "firmware-bridge/polled/line_reader.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"

namespace wattbench {

std::vector<std::string> LineReader::await_lines(Instant deadline, const std::stop_token& stop) {
  const FileDescriptor wake(eventfd(0, EFD_CLOEXEC));
  const std::stop_callback on_stop(stop, [&wake] { eventfd_write(wake.get(), 1); });
  std::vector<std::string> lines;
  while (lines.empty() && !has_ended_ && BootClock::now() < deadline) {
    std::array<pollfd, 2> watched{{{descriptor_, POLLIN, 0}, {wake.get(), POLLIN, 0}}};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        std::clamp<Nanoseconds>(deadline - BootClock::now(), 0s, 1h));
    poll(watched.data(), watched.size(), static_cast<int>(left.count()));
    if (stop.stop_requested()) {
      throw Stopped();
    }
    if (watched.front().revents != 0) {
      read_into(lines);
    }
  }
  return lines;
}

void LineReader::read_into(std::vector<std::string>& lines) {
  std::array<char, 16384> buffer{};
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, buffer.data(), buffer.size()));
  has_ended_ = count == 0 || (count < 0 && errno != EAGAIN);
  for (const char byte :
       std::string_view(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)))) {
    const bool is_end = byte == '\n' || byte == '\r';
    if (!is_end && !is_dropping_) {
      line_ += byte;
    }
    if (!line_.empty() && (is_end || line_.size() > longest_line_)) {
      lines.push_back(std::exchange(line_, {}));
      is_dropping_ = true;
    }
    is_dropping_ = is_dropping_ && !is_end;
  }
}

}  // namespace wattbench
