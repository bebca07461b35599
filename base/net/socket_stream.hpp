#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <boost/asio/buffer.hpp>
#include <boost/asio/error.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <optional>

#include "base/text/time.hpp"

namespace wattbench {

/// A socket that Beast can read and write, with a deadline. Asio's own blocking calls have none.
class SocketStream {
 public:
  using ErrorCode = boost::system::error_code;

  explicit SocketStream(int socket) : socket_(socket) {}

  /// For everything from now on. Nothing means no limit.
  void allow(std::optional<Nanoseconds> time) {
    deadline_ = time ? std::optional(BootClock::now() + *time) : std::nullopt;
  }

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& error) {
    return transfer(buffers, POLLIN, error, [this](auto buffer) {
      return recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    });
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& error) {
    return transfer(buffers, POLLOUT, error, [this](auto buffer) {
      return send(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    });
  }

  // Beast's checks ask for the throwing forms too, though it calls only those above.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  template <typename Buffers, typename Call>
  std::size_t transfer(const Buffers& buffers, short event, ErrorCode& error, Call call) {
    error = {};
    for (const auto buffer : boost::beast::buffers_range_ref(buffers)) {
      while (buffer.size() > 0) {
        if (!await(event)) {
          error = boost::asio::error::timed_out;
          return 0;
        }
        const ssize_t count = call(buffer);
        if (count > 0) {
          return static_cast<std::size_t>(count);
        }
        if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
          error = count == 0 ? ErrorCode(boost::asio::error::eof)
                             : ErrorCode(errno, boost::system::system_category());
          return 0;
        }
      }
    }
    return 0;
  }

  [[nodiscard]] bool await(short event) const {
    pollfd socket{.fd = socket_, .events = event};
    const auto left_ms = deadline_ ? std::max<std::int64_t>(0, (*deadline_ - BootClock::now()) / 1ms) : -1;
    return left_ms != 0 && poll(&socket, 1, static_cast<int>(left_ms)) != 0;
  }

  int socket_;
  std::optional<Instant> deadline_;
};

}  // namespace wattbench
