#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <optional>

#include "base/text/time.hpp"

// Asio is slow to compile, so include this only from source files.
namespace wattbench {

using ErrorCode = boost::system::error_code;

/// Runs Asio's and Beast's operations on a socket, one at a time on the calling thread, with a timeout. Their
/// own blocking calls have no timeout. The caller keeps ownership of the descriptor.
class TimedSocket {
 public:
  explicit TimedSocket(int descriptor)
      : stream_(context_, boost::asio::generic::stream_protocol(AF_UNSPEC, 0), descriptor) {}
  ~TimedSocket() {
    ErrorCode ignored;
    stream_.release(ignored);
  }

  /// All later operations together must finish within this time. An empty value removes the limit.
  void set_timeout(std::optional<Nanoseconds> timeout) {
    deadline_ = timeout ? std::optional(BootClock::now() + *timeout) : std::nullopt;
  }

  /// Calls `start(stream, handler)`, which begins one asynchronous operation, and waits for it to finish.
  /// Returns the operation's error, or `timed_out`.
  template <typename Start>
  ErrorCode await(Start start) {
    ErrorCode result;
    start(stream_, Handler{&result});
    context_.restart();
    deadline_ ? context_.run_until(*deadline_) : context_.run();
    if (context_.stopped()) {
      return result;
    }
    // An operation has several steps, and cancelling misses one that is between two of them.
    do {
      stream_.cancel();
    } while (context_.run_one() > 0);
    return boost::asio::error::timed_out;
  }

 private:
  struct Handler {
    ErrorCode* result;
    void operator()(const ErrorCode& error, std::size_t /*bytes*/) const { *result = error; }
  };

  boost::asio::io_context context_;
  boost::asio::generic::stream_protocol::socket stream_;
  std::optional<Instant> deadline_;
};

}  // namespace wattbench
